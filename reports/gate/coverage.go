package gate

import (
	"slices"

	"grind/reports/compare"
	"grind/reports/result"
	"grind/reports/threshold"
	"grind/service/store"
)

// Coverage says which figures the default checks held to the baseline, and which they could not.
type Coverage struct {
	Held, NotHeld []Group
	checks        []string
}

// Group is some figures that all of some variants have held, or all leave out for one Reason.
type Group struct {
	Variants, Figures []string
	Reason            string
}

// IsUnchanged reports whether a verdict is that of a default check whose figure is just the baseline's.
func (c Coverage) IsUnchanged(v result.Verdict) bool {
	return v.Outcome == result.Passed && slices.Contains(c.checks, v.Threshold) && v.Baseline != nil &&
		*v.Value == *v.Baseline
}

// CoverageOf goes with Judge. It is empty if no default check was made.
func CoverageOf(r *result.Result, o Options) (c Coverage) {
	if !o.holdsFigures() || threshold.Unfit(r, o.Baseline) != "" {
		return c
	}
	var held, notHeld []entry
	for _, pair := range compare.ByName(o.Baseline, r) {
		name := pair.B.Name
		for _, f := range compare.Figures(o.Baseline, r, pair) {
			if reason := whyNotHeld(f); reason != "" {
				notHeld = append(notHeld, entry{name, f.Metric, reason})
			} else if f.A != nil && f.B != nil {
				held = append(held, entry{name, f.Metric, ""})
				c.checks = append(c.checks, checkOf(f))
			}
		}
		notHeld = append(notHeld, o.unmeasured(pair.B)...)
	}
	c.Held, c.NotHeld = group(held), group(notHeld)
	return c
}

// entry is one figure of one variant, with the reason that it is not held, if it is not.
type entry struct{ variant, figure, reason string }

// unmeasured names what the variant's store cannot show, and what the gate was not asked to judge.
func (o Options) unmeasured(v *result.Variant) (entries []entry) {
	add := func(reason string, figures ...string) {
		for _, figure := range figures {
			entries = append(entries, entry{v.Name, figure, reason})
		}
	}
	const examined, disk = "what the store examined", "disk"
	switch address := store.Address(v.Store); {
	case address == store.Memory:
		add("the memory store only simulates", "errors", examined, "stored rows", disk, "latency")
		return entries
	case address.IsService():
		add("a service says nothing of its database", examined, "scans", disk)
	case v.UnderFaults != nil:
		add("a run with faults does not measure them", examined, "stored rows", disk)
	default:
		if address.IsServer() && v.Read.RowsExamined() == nil {
			add("the server did not say", examined)
		}
		if v.Storage != nil && v.Storage.DiskBytes == nil {
			add("the server did not say", disk)
		}
	}
	if len(o.Latencies) == 0 {
		add("they depend on the machine (see --latency and --control)", "latency", "the rate kept")
	}
	return entries
}

// group puts together the figures that have the same reason under the same variants.
func group(entries []entry) (groups []Group) {
	for _, e := range entries {
		var variants []string
		for _, other := range entries {
			if other.figure == e.figure && other.reason == e.reason {
				variants = append(variants, other.variant)
			}
		}
		i := slices.IndexFunc(groups, func(g Group) bool {
			return g.Reason == e.reason && slices.Equal(g.Variants, variants)
		})
		if i < 0 {
			groups = append(groups, Group{Variants: variants, Figures: []string{e.figure}, Reason: e.reason})
		} else if !slices.Contains(groups[i].Figures, e.figure) {
			groups[i].Figures = append(groups[i].Figures, e.figure)
		}
	}
	return groups
}
