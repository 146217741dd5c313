package scenarios

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"grind/input"
	"grind/scenarios/config"
	"grind/sim/domains"
	"grind/sim/support"
	"grind/sim/workload"
	"grind/units"
)

const maxScheduled = 100

// resolveFaults fills in whatever is left to the seed, so that a result has the very schedule.
func resolveFaults(s *Scenario, invalid workload.Invalid) {
	checkDatacenters(s, invalid)
	if len(s.Faults) == 0 {
		return
	}
	s.Measure.Ages = []units.Count{}
	if reason := obstacleToAnyFault(s); reason != "" {
		invalid("faults", reason)
		return
	}
	random := rand.New(rand.NewPCG(s.Seed, uint64(len(s.Faults))))
	for i := range s.Faults {
		inFault := invalid.Under(fmt.Sprint("faults.", i))
		resolveKind(s, &s.Faults[i], random, inFault)
		resolveTimes(s, i, random, inFault)
		resolveTarget(&s.Faults[i], s.Variants[0], random, inFault)
	}
	first := s.Faults[0].Do
	s.Faults = slices.DeleteFunc(s.Faults, func(f config.Fault) bool { return f.Optional && obstacleTo(s, f.Do) != "" })
	if len(s.Faults) == 0 {
		invalid("faults",
			fmt.Sprintf("none can be done on %s. For %s, %s", s.Variants[0].Store, first, obstacleTo(s, first)))
	}
}

// checkDatacenters allows a second datacenter only where there could be a partition.
func checkDatacenters(s *Scenario, invalid workload.Invalid) {
	for i, v := range s.Variants {
		if v.Datacenters < 2 {
			continue
		}
		key := fmt.Sprintf("variants.%d.datacenters", i)
		if reason := support.Refusal(config.Partitions, domains.Of(s), v.Store); reason != "" {
			invalid(key, reason)
		} else if len(s.Faults) == 0 {
			invalid(key, "is for use in a scenario with faults")
		}
	}
}

// obstacleToAnyFault says why the scenario can have no faults at all, or "".
func obstacleToAnyFault(s *Scenario) string {
	first := s.Variants[0]
	elsewhere := func(v Variant) bool {
		return v.Store != first.Store || v.Containers() != first.Containers() || v.Image != first.Image ||
			v.Version != first.Version
	}
	switch {
	case len(s.Faults) > maxScheduled:
		return fmt.Sprintf("may be at most %d", maxScheduled)
	case slices.ContainsFunc(s.Variants, elsewhere):
		return "hit every variant at once, so all must be on one cluster"
	case s.Saturation != nil:
		return support.Conflict(config.Faults, config.Saturating)
	case s.Measure.Ramp != nil || s.Measure.Spikes != nil:
		return "cannot go with a ramp or spikes under measure"
	}
	return ""
}

// obstacleTo says why a kind of fault cannot be done in this run, or "". Where the domain and the store allow it, the
// scenario must still give it something to hit.
func obstacleTo(s *Scenario, kind config.FaultKind) string {
	v := s.Variants[0] // all are on its store
	if reason := support.Refusal(kind.Feature(), domains.Of(s), v.Store); reason != "" {
		return reason
	}
	hasJob := func(v Variant) bool { return v.Period != nil }
	switch feature := kind.Feature(); {
	case feature == config.Elections && v.Nodes < 3:
		return "there must be 3 nodes"
	case feature == config.Partitions && v.Datacenters < 2:
		return "the option datacenters: 2 must be set"
	case feature == config.JobFaults && !slices.ContainsFunc(s.Variants, hasJob):
		return "there must be a design with a job"
	}
	return ""
}

func resolveKind(s *Scenario, f *config.Fault, random *rand.Rand, invalid workload.Invalid) {
	f.Do = config.FaultKind(strings.NewReplacer("_", "-", " ", "-").Replace(strings.ToLower(string(f.Do))))
	var possible []config.FaultKind
	var names []string
	for _, kind := range config.FaultKinds() {
		names = append(names, string(kind))
		if obstacleTo(s, kind) == "" {
			possible = append(possible, kind)
		}
	}
	switch {
	case f.Do == config.AnyFault && len(possible) == 0:
		invalid("do", fmt.Sprintf("no fault can be done on %s", s.Variants[0].Store))
	case f.Do == config.AnyFault:
		f.Do = possible[random.IntN(len(possible))]
	case !slices.Contains(config.FaultKinds(), f.Do):
		invalid("do", fmt.Sprintf("cannot be %q: %s", f.Do, input.Suggest(string(f.Do), names)))
	case !slices.Contains(possible, f.Do) && !f.Optional:
		invalid("do", fmt.Sprintf("cannot be %s: %s", f.Do, obstacleTo(s, f.Do)))
	}
}

func resolveTimes(s *Scenario, index int, random *rand.Rand, invalid workload.Invalid) {
	f := &s.Faults[index]
	span := units.Duration(s.Traffic.Weeks) * units.Week
	if f.At == nil && s.Events == "" { // early in its own share of the traffic, which leaves time to recover
		along := (float64(index) + 0.1 + 0.3*random.Float64()) / float64(len(s.Faults))
		f.At = new(units.Duration(along * float64(span)))
	} else if f.At == nil || s.Events == "" && *f.At >= span {
		invalid("at", "must say when in the traffic it begins, such as 2d23h59m")
	}
	f.Lasts = cmp.Or(f.Lasts, units.Duration(2000+random.IntN(4000)))
	if f.Lasts > units.Hour {
		invalid("lasts", "is in real time, and must be at most 1h")
	}
}

func resolveTarget(f *config.Fault, v Variant, random *rand.Rand, invalid workload.Invalid) {
	nodes := v.Containers()
	switch {
	case f.Node > 0 && !f.Do.HitsNode() && !f.Do.HitsConnections():
		invalid("node", fmt.Sprintf("is not for %s", f.Do))
	case f.Node > 0 && !v.Store.IsContainer() && !f.Optional:
		invalid("node", fmt.Sprintf("names a node that grind did not start: it has started none of %s", v.Store))
	case int(f.Node) > nodes && v.Store.IsContainer():
		invalid("node", fmt.Sprintf("names a node that grind did not start: it starts %d", nodes))
	case f.Do.HitsNode():
		f.Node = cmp.Or(f.Node, units.Count(1+random.IntN(nodes)))
	case !v.Store.IsContainer():
		f.Node = 0
	}
	// The default skew is within what rollup-safe allows for.
	usual, takesBy := map[config.FaultKind]units.Duration{
		config.Delay: 200 * units.Millisecond, config.Skew: 9 * units.Second,
	}[f.Do]
	f.By = cmp.Or(f.By, usual)
	if f.By > 0 && !takesBy {
		invalid("by", "is only for delay and skew")
	}
}
