package xpsim

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"grind/reports/result"
	"grind/sim/workload"
)

// Report adds all that has been counted and audited to r, whose variants and ages are in place. It follows Simulate.
func (w *Workload) Report(ctx context.Context, r *result.Result) error {
	r.Traffic = w.simulated.Arrivals.Summary(w.WeeksAt(w.End))
	if w.change != nil {
		moves := w.simulated.Levels
		r.CurveChange = &result.CurveChange{
			At: w.change.at, PlayersPromoted: moves.Promoted, PlayersDemoted: moves.Demoted,
			Compensated: w.change.compensate, CompensatingGrants: moves.Grants, CompensatingXP: moves.GrantedXP,
		}
	}
	var firstErr error
	for i, v := range w.variants {
		out, counts := &r.Variants[i], &w.simulated.Variants[i]
		if v.roller != nil && v.backend != nil && v.backend.Service != nil && !v.backend.Service.Info.Simulation {
			r.Notes = append(r.Notes, v.Name+": the service keeps its own clock, so every grant arrived late, "+
				"no rollup covers it and its rows a read are unknown. Start it with --simulation.")
		} else {
			w.reportCosts(out, v, counts)
		}
		if !v.kind.Exact {
			out.Risk = v.kind.Weakness
		}

		found, basis := &counts.Audit, result.Simulated
		stored := slices.Index(w.stored, v)
		if stored < 0 {
			out.Loaded.Players = r.Traffic.Players
			out.Loaded.Entries = r.Traffic.Entries
		} else if entries := v.Entries.Load(); entries > 0 {
			out.Loaded.Players = int64(w.Players())
			out.Loaded.Entries = entries
		}
		if stored >= 0 && w.storeAudits != nil {
			found, basis = &w.storeAudits[stored], result.Measured
		}
		simulated := &counts.Audit
		if found.PlayersChecked == simulated.PlayersChecked && len(w.scenario.Faults) == 0 && !v.racesForReal() &&
			found.Counters != simulated.Counters {
			r.Notes = append(r.Notes, fmt.Sprintf(
				"%s: the store's answers differ from the design's own in simulation, which loses %d XP and adds %d.",
				v.Name, simulated.Counters.XPLost, simulated.Counters.XPExtra))
		}
		out.Audit = found.Audit(basis)
		out.Audit.XPAudit = new(result.XPAudit(found.Counters))
		firstErr = cmp.Or(firstErr, ctx.Err())
		if firstErr == nil {
			out.Audit.Examples, firstErr = w.examples(ctx, v, found.Suspects)
		}
	}
	return firstErr
}

func (w *Workload) reportCosts(out *result.Variant, v *variant, counts *variantStats) {
	for i, age := range counts.Ages {
		workload.ReportCosts(out, i, workload.Costs{Usage: age.Read, Count: age.Reads},
			workload.Costs{Usage: age.Costs.Write, Count: age.Costs.Writes})
	}

	spent, jobRows := counts.Costs, int64(0)
	if v.roller != nil {
		// Each visit costs a row on the work list: written by a delivery, and read by the job.
		out.Job = &result.Job{
			Period: v.settings.Period, Grace: v.settings.Grace, Visits: spent.JobVisits,
			RowsRead: spent.Job.RowsRead + spent.JobVisits, RowsWritten: spent.Job.RowsWritten + spent.JobVisits,
			RoundTrips:     spent.Job.RoundTrips + spent.JobVisits,
			LaterThanGrace: w.simulated.Arrivals.LaterThan(v.settings.Grace),
		}
		jobRows = out.Job.RowsRead + out.Job.RowsWritten
	}
	workload.ReportTotalCost(out, float64(w.scenario.Measure.ReadsPerWrite),
		workload.Costs{Usage: spent.Write, Count: spent.Writes}, jobRows)
	if w.change != nil {
		out.CurveChange = &result.CurveChangeCosts{
			RowsRewritten: spent.Migration.RowsWritten, PlayersPromoted: counts.Levels.Promoted,
			PlayersDemoted: counts.Levels.Demoted, PlayersLeftLower: counts.Levels.LeftLower,
		}
	}
}
