package profilesim

import (
	"context"
	"sort"
	"strings"

	"github.com/google/uuid"

	"grind/reports/result"
	"grind/service/profile"
	"grind/sim/workload"
)

// Report adds all that has been counted and audited to r, whose variants and ages are in place. It follows Simulate.
func (w *Workload) Report(_ context.Context, r *result.Result) error {
	r.Traffic = w.arrivals.Summary(w.WeeksAt(w.End))
	for i, v := range w.variants {
		out, counts := &r.Variants[i], w.simulated[v.layout]
		w.ReportLoaded(r, out)
		for age := range counts.Ages {
			c := &counts.Ages[age]
			workload.ReportCosts(out, age, workload.Total(c.Reads[:]...), c.Writes)
			out.Ages[age].Profiles = w.figures(v, c, age)
		}
		allWrites := counts.Ages[len(counts.Ages)-1].Writes
		workload.ReportTotalCost(out, float64(w.Scenario.Measure.ReadsPerWrite), allWrites, 0)

		audit, counters := workload.ReportAudit(r, w.Feed, v.Variant, &counts.Audit, v.measured)
		audit.ProfileAudit = new(result.ProfileAudit(counters))
		w.nameEvents(audit.Examples)
		out.Audit = audit
	}
	return nil
}

// nameEvents gives each example's event the id that it has in the user's file.
func (w *Workload) nameEvents(examples []result.Example) {
	for i, e := range examples {
		player, isKnown := sort.Find(w.Players(), func(n int) int {
			return strings.Compare(e.Player, w.source.Name(n))
		})
		if id, err := uuid.Parse(e.EventID); err == nil && isKnown {
			examples[i].EventID = w.source.EventName(player, id)
		}
	}
}

func (w *Workload) figures(v *variant, c *ageStats, age int) *result.Profiles {
	p := &result.Profiles{
		Profile: c.Reads[readProfile].AsQuery(), Encounters: c.Reads[readEncounters].AsQuery(),
		Magazine:      c.Reads[readMagazine].AsQuery(),
		WritesRefused: c.Refused,
	}
	if c.Bytes > 0 {
		p.LargestDocument = &result.Document{
			Name: c.Largest.Player + "'s " + subjectOf(c.Largest), Bytes: int64(c.Bytes),
		}
	}
	if c.Refused > 0 {
		p.WeeksToLimit = new(w.WeeksAt(c.FirstRefusal))
	} else if c.Bytes > 0 && v.layout.Kind().OneDocument { // a record never grows
		p.WeeksToLimit = new(w.WeeksAt(w.AgeEnds[age]) * profile.MaxDocumentBytes / float64(c.Bytes))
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
