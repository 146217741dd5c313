package scenarios

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"grind/input"
	"grind/service/store"
	"grind/units"
)

// Fault is something that really goes wrong while the traffic is played.
type Fault struct {
	Do FaultKind `yaml:"do" json:"do"`
	// At is in the traffic's time, from its start. Lasts is in real time.
	At    *units.Duration `yaml:"at" json:"at"`
	Lasts units.Duration  `yaml:"lasts" json:"lasts"`
	// Node, from 1, is the one that is hit. A fault of connections hits every node unless it names one.
	Node units.Count `yaml:"node" json:"node,omitempty"`
	// By is how long replies are delayed, or how far the writers' clocks are behind.
	By units.Duration `yaml:"by" json:"by,omitempty"`
	// Optional leaves it out where it cannot be done, in place of refusing the run.
	Optional bool `yaml:"optional" json:"optional,omitempty"`
}

// FaultKind is what a fault does.
type FaultKind string

// The values of FaultKind.
const (
	Kill        FaultKind = "kill"
	Pause       FaultKind = "pause"
	Restart     FaultKind = "restart"
	Election    FaultKind = "election"
	Partition   FaultKind = "partition"
	Delay       FaultKind = "delay"
	Reset       FaultKind = "reset"
	LoseReplies FaultKind = "lose-replies"
	CrashJob    FaultKind = "crash-job"
	DoubleJob   FaultKind = "double-job"
	Skew        FaultKind = "skew"
	// anyFault is one of those that can be done, by the seed.
	anyFault FaultKind = "any"
)

// HitsNode reports whether it stops a container.
func (k FaultKind) HitsNode() bool { return k == Kill || k == Pause || k == Restart }

// HitsConnections reports whether it needs a proxy.
func (k FaultKind) HitsConnections() bool { return k == Delay || k == Reset || k == LoseReplies }

func faultKinds() []FaultKind {
	return []FaultKind{Kill, Pause, Restart, Election, Partition, Delay, Reset, LoseReplies, CrashJob, DoubleJob, Skew}
}

const maxScheduled = 100

// obstacle says why a kind of fault cannot be done in this run, or "".
func (s *Scenario) obstacle(kind FaultKind) string {
	v := s.Variants[0] // all are on its store
	switch {
	case (kind.HitsNode() || kind == Election || kind == Partition) && !v.Store.IsContainer():
		return fmt.Sprintf("hits a node, and grind did not start any of %s: it touches only its own containers",
			v.Store)
	case kind == Election && (v.Store != store.Mongo || v.Nodes < 3):
		return "needs the store mongo, with 3 nodes"
	case kind == Partition && v.Datacenters < 2:
		return "needs the option datacenters: 2"
	case kind.HitsConnections() && !v.Store.IsServer():
		return "needs a server, and the embedded store has no connections"
	case (kind == CrashJob || kind == DoubleJob || kind == Skew) &&
		!slices.ContainsFunc(s.Variants, func(v Variant) bool { return v.Period != nil }):
		return "needs a design with a job"
	}
	return ""
}

// resolveFaults fills in whatever is left to the seed, so that a result has the very schedule.
func (s *Scenario) resolveFaults(fault func(key, reason string)) {
	if !s.takesFaults(fault) {
		return
	}
	random := rand.New(rand.NewPCG(s.Seed, uint64(len(s.Faults))))
	span := units.Duration(s.Traffic.Weeks) * units.Week
	possible := slices.DeleteFunc(faultKinds(), func(kind FaultKind) bool { return s.obstacle(kind) != "" })
	for i := range s.Faults {
		f, key := &s.Faults[i], fmt.Sprint("faults.", i)
		f.Do = FaultKind(strings.NewReplacer("_", "-", " ", "-").Replace(strings.ToLower(string(f.Do))))
		if f.Do == anyFault && len(possible) > 0 {
			f.Do = possible[random.IntN(len(possible))]
		}
		if !slices.Contains(faultKinds(), f.Do) {
			fault(key+".do", fmt.Sprintf("cannot be %q: %s", f.Do,
				input.Suggest(string(f.Do), strings.Fields(strings.Trim(fmt.Sprint(faultKinds()), "[]")))))
		} else if why := s.obstacle(f.Do); why != "" && !f.Optional {
			fault(key+".do", fmt.Sprint(f.Do, " ", why))
		}
		if f.At == nil && s.Events == "" { // early in its own share of the traffic, which leaves time to recover
			f.At = new(
				units.Duration((float64(i) + 0.1 + 0.3*random.Float64()) / float64(len(s.Faults)) * float64(span)),
			)
		} else if f.At == nil || s.Events == "" && *f.At >= span {
			fault(key+".at", "must say when in the traffic it begins, such as 2d23h59m")
		}
		f.Lasts = cmp.Or(f.Lasts, units.Duration(2000+random.IntN(4000)))
		if f.Lasts > units.Hour {
			fault(key+".lasts", "is in real time, and must be at most 1h")
		}
		f.resolveTarget(s.Variants[0], random, func(name, reason string) { fault(key+"."+name, reason) })
	}
	s.Faults = slices.DeleteFunc(s.Faults, func(f Fault) bool { return f.Optional && s.obstacle(f.Do) != "" })
	if len(s.Faults) == 0 {
		fault("faults", fmt.Sprintf("none can be done on %s", s.Variants[0].Store))
	}
}

func (f *Fault) resolveTarget(v Variant, random *rand.Rand, fault func(key, reason string)) {
	nodes := v.Containers()
	switch {
	case f.Node > 0 && !f.Do.HitsNode() && !f.Do.HitsConnections():
		fault("node", fmt.Sprintf("is not for %s", f.Do))
	case f.Node > 0 && !v.Store.IsContainer() && !f.Optional:
		fault("node", fmt.Sprintf("names a node that grind did not start: it has started none of %s", v.Store))
	case int(f.Node) > nodes && v.Store.IsContainer():
		fault("node", fmt.Sprintf("names a node that grind did not start: it starts %d", nodes))
	case f.Do.HitsNode():
		f.Node = cmp.Or(f.Node, units.Count(1+random.IntN(nodes)))
	case !v.Store.IsContainer():
		f.Node = 0
	}
	// The default skew is within what rollup-safe allows for.
	usual, takesBy := map[FaultKind]units.Duration{Delay: 200 * units.Millisecond, Skew: 9 * units.Second}[f.Do]
	f.By = cmp.Or(f.By, usual)
	if f.By > 0 && !takesBy {
		fault("by", "is only for delay and skew")
	}
}

// takesFaults reports whether the scenario has faults, and is one that can.
func (s *Scenario) takesFaults(fault func(key, reason string)) bool {
	refusal := ""
	for i, v := range s.Variants {
		switch first := s.Variants[0]; {
		case v.Datacenters > 1 && (len(s.Faults) == 0 || s.Domain() != XPDomain || v.Store != store.Cassandra):
			fault(fmt.Sprintf("variants.%d.datacenters", i),
				"is for XP on the store cassandra, in a scenario with faults")
		case v.Store == Memory || v.Store.IsService():
			refusal = "need a database, and not the memory store or a service"
		case v.Store != first.Store || v.Containers() != first.Containers() || v.Image != first.Image ||
			v.Version != first.Version:
			refusal = "hit every variant at once, so all must be on one cluster"
		}
	}
	switch domain := s.Domain(); {
	case len(s.Faults) == 0:
		return false
	case len(s.Faults) > maxScheduled:
		refusal = fmt.Sprintf("may be at most %d", maxScheduled)
	case domain != XPDomain && domain != Leaderboards:
		refusal = "are for the designs of xp and of leaderboards"
	case s.Saturation != nil || s.XP.CurveChange != nil || s.Measure.Ramp != nil || s.Measure.Spikes != nil:
		refusal = "cannot go with a search, a curve change, or a ramp or spikes under measure"
	}
	s.Measure.Ages = []units.Count{}
	if refusal != "" {
		fault("faults", refusal)
	}
	return refusal == ""
}
