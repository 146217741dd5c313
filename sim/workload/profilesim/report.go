package profilesim

import (
	"context"

	"grind/reports/result"
	"grind/service/profile"
	"grind/sim/workload"
)

// Report adds all that has been counted and audited to r, whose variants and ages are in place. It follows Simulate.
func (w *Workload) Report(_ context.Context, r *result.Result) error {
	r.Traffic = w.arrivals.Summary(w.WeeksAt(w.End))
	for i, v := range w.variants {
		out, counts := &r.Variants[i], w.censuses[v.layout]
		w.ReportLoaded(r, out)
		for age := range counts.ages {
			c := &counts.ages[age]
			workload.ReportCosts(out, age, workload.Total(c.reads[:]...), c.writes)
			out.Ages[age].Profiles = w.figures(v, c, age)
		}
		workload.ReportTotalCost(out, float64(w.Scenario.Measure.ReadsPerWrite), counts.ages[len(counts.ages)-1].writes,
			0)

		audit, counters := workload.ReportAudit(r, w.Scenario, v.Variant, &counts.audit, v.measured)
		audit.ProfileAudit = new(result.ProfileAudit(counters))
		out.Audit = audit
	}
	return nil
}

func (w *Workload) figures(v *variant, c *ageCensus, age int) *result.Profiles {
	p := &result.Profiles{
		Profile: c.reads[readProfile].AsQuery(), Encounters: c.reads[readEncounters].AsQuery(),
		Magazine:      c.reads[readMagazine].AsQuery(),
		WritesRefused: c.refused,
	}
	if c.bytes > 0 {
		p.LargestDocument = &result.Document{
			Name: c.largest.Player + "'s " + subjectOf(c.largest), Bytes: int64(c.bytes),
		}
	}
	if c.refused > 0 {
		p.WeeksToLimit = new(w.WeeksAt(c.firstRefusal))
	} else if c.bytes > 0 && v.layout.Kind().OneDocument { // a record never grows
		p.WeeksToLimit = new(w.WeeksAt(w.AgeEnds[age]) * profile.MaxDocumentBytes / float64(c.bytes))
	}

	timed := v.timings[age]
	p.CacheHitShare = result.Ratio(timed.hits, timed.hits+timed.misses)
	if timed.readBacks > 0 {
		p.OwnWrites = &result.OwnWrites{
			Reads: timed.readBacks, Missed: timed.stale, MissedShare: *result.Ratio(timed.stale, timed.readBacks),
		}
	}
	if timed.builds > 0 {
		p.IndexBuild = &result.IndexBuild{
			Builds: timed.builds, Seconds: timed.buildTime.Seconds() / float64(timed.builds),
			OverlapShare: result.Ratio(timed.duringBuild.Load(), timed.operations.Load()),
		}
	}
	return p
}
