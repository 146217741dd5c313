package scenarios

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"grind/input"
	"grind/scenarios/config"
	"grind/service/store"
	"grind/service/store/drivers"
	"grind/sim/domains"
	"grind/sim/workload"
	"grind/units"
)

func faultKinds() []config.FaultKind {
	return []config.FaultKind{
		config.Kill, config.Pause, config.Restart, config.Election, config.Partition, config.Delay, config.Reset,
		config.LoseReplies, config.CrashJob, config.DoubleJob, config.Skew,
	}
}

const maxScheduled = 100

func holdsElections(d store.Driver) bool { return d.Elections }

func spansDatacenters(d store.Driver) bool { return d.Datacenters != nil }

// obstacle says why a kind of fault cannot be done in this run, or "".
func obstacleTo(s *Scenario, kind config.FaultKind) string {
	v := s.Variants[0] // all are on its store
	switch {
	case (kind.HitsNode() || kind == config.Election || kind == config.Partition) && !v.Store.IsContainer():
		return fmt.Sprintf("hits a node, and grind did not start any of %s: it touches only its own containers",
			v.Store)
	case kind == config.Election && (!holdsElections(drivers.Of(v.Store)) || v.Nodes < 3):
		return "needs the store " + drivers.Names(holdsElections) + ", with 3 nodes"
	case kind == config.Partition && v.Datacenters < 2:
		return "needs the option datacenters: 2"
	case kind.HitsConnections() && !v.Store.IsServer():
		return "needs a server, and the embedded store has no connections"
	case (kind == config.CrashJob || kind == config.DoubleJob || kind == config.Skew) &&
		!slices.ContainsFunc(s.Variants, func(v Variant) bool { return v.Period != nil }):
		return "needs a design with a job"
	}
	return ""
}

// resolveFaults fills in whatever is left to the seed, so that a result has the very schedule.
func resolveFaults(s *Scenario, invalid workload.Invalid) {
	if !takesFaults(s, invalid) {
		return
	}
	random := rand.New(rand.NewPCG(s.Seed, uint64(len(s.Faults))))
	span := units.Duration(s.Traffic.Weeks) * units.Week
	possible := slices.DeleteFunc(faultKinds(), func(kind config.FaultKind) bool { return obstacleTo(s, kind) != "" })
	for i := range s.Faults {
		f, key := &s.Faults[i], fmt.Sprint("faults.", i)
		f.Do = config.FaultKind(strings.NewReplacer("_", "-", " ", "-").Replace(strings.ToLower(string(f.Do))))
		if f.Do == config.AnyFault && len(possible) > 0 {
			f.Do = possible[random.IntN(len(possible))]
		}
		if !slices.Contains(faultKinds(), f.Do) {
			invalid(key+".do", fmt.Sprintf("cannot be %q: %s", f.Do,
				input.Suggest(string(f.Do), strings.Fields(strings.Trim(fmt.Sprint(faultKinds()), "[]")))))
		} else if why := obstacleTo(s, f.Do); why != "" && !f.Optional {
			invalid(key+".do", fmt.Sprint(f.Do, " ", why))
		}
		if f.At == nil && s.Events == "" { // early in its own share of the traffic, which leaves time to recover
			f.At = new(
				units.Duration((float64(i) + 0.1 + 0.3*random.Float64()) / float64(len(s.Faults)) * float64(span)),
			)
		} else if f.At == nil || s.Events == "" && *f.At >= span {
			invalid(key+".at", "must say when in the traffic it begins, such as 2d23h59m")
		}
		f.Lasts = cmp.Or(f.Lasts, units.Duration(2000+random.IntN(4000)))
		if f.Lasts > units.Hour {
			invalid(key+".lasts", "is in real time, and must be at most 1h")
		}
		resolveTarget(f, s.Variants[0], random, func(name, reason string) { invalid(key+"."+name, reason) })
	}
	s.Faults = slices.DeleteFunc(s.Faults, func(f config.Fault) bool { return f.Optional && obstacleTo(s, f.Do) != "" })
	if len(s.Faults) == 0 {
		invalid("faults", fmt.Sprintf("none can be done on %s", s.Variants[0].Store))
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

// takesFaults reports whether the scenario has faults, and is one that can.
func takesFaults(s *Scenario, invalid workload.Invalid) bool {
	refusal := ""
	for i, v := range s.Variants {
		switch first := s.Variants[0]; {
		case v.Datacenters > 1 &&
			(len(s.Faults) == 0 || s.Domain != config.XPDomain || !spansDatacenters(drivers.Of(v.Store))):
			invalid(fmt.Sprintf("variants.%d.datacenters", i),
				"is for XP on the store "+drivers.Names(spansDatacenters)+", in a scenario with faults")
		case v.Store == Memory || v.Store.IsService():
			refusal = "need a database, and not the memory store or a service"
		case v.Store != first.Store || v.Containers() != first.Containers() || v.Image != first.Image ||
			v.Version != first.Version:
			refusal = "hit every variant at once, so all must be on one cluster"
		}
	}
	switch lack := domains.Of(s).Lacks[config.Faults]; {
	case len(s.Faults) == 0:
		return false
	case len(s.Faults) > maxScheduled:
		refusal = fmt.Sprintf("may be at most %d", maxScheduled)
	case lack != "":
		refusal = lack
	case s.Saturation != nil || s.Measure.Ramp != nil || s.Measure.Spikes != nil:
		refusal = "cannot go with a search, or a ramp or spikes under measure"
	}
	s.Measure.Ages = []units.Count{}
	if refusal != "" {
		invalid("faults", refusal)
	}
	return refusal == ""
}
