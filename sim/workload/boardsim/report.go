package boardsim

import (
	"context"

	"grind/reports/result"
	"grind/service/store"
	"grind/sim/workload"
)

// Report adds all that has been counted and audited to r, whose variants and ages are in place. It follows Simulate.
func (w *Workload) Report(_ context.Context, r *result.Result) error {
	r.Traffic = w.arrivals.Summary(w.WeeksAt(w.End))
	for i, v := range w.variants {
		out := &r.Variants[i]
		if !v.kind.Exact {
			out.Risk = v.kind.Weakness
		}
		w.ReportLoaded(r, out)
		for age := range v.ages {
			w.reportAge(out, v, age)
			if boards := out.Ages[age].Leaderboards; boards != nil {
				boards.RowPerPlayer = !v.onlyAppends
			}
		}

		var measured *findings
		if v.measured != nil {
			measured = &v.measured.Found
		}
		audit, counters := workload.ReportAudit(r, w.Feed, v.Variant, &v.simulated.Found, measured)
		audit.BoardAudit = new(result.BoardAudit(counters))
		out.Audit = audit
		for j := range out.Audit.Examples {
			if err := w.explain(v, &out.Audit.Examples[j]); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *Workload) reportAge(out *result.Variant, v *variant, age int) {
	stats, log := &v.ages[age], &w.log[age]
	reads := workload.Total(append(stats.Reads[:], log.Plays, log.Submission)...)
	writes := workload.Total(stats.Writes, log.Writes)
	workload.ReportCosts(out, age, reads, writes)
	if age == len(v.ages)-1 {
		workload.ReportTotalCost(out, float64(w.Scenario.Measure.ReadsPerWrite), writes, 0)
	}
	figures := &result.Leaderboards{
		Top:                  stats.Reads[readTop].AsQuery(),
		Rank:                 stats.Reads[readRank].AsQuery(),
		Around:               stats.Reads[readAround].AsQuery(),
		Plays:                log.Plays.AsQuery(),
		Submission:           log.Submission.AsQuery(),
		TombstonesPerRead:    result.Ratio(reads.Tombstones, reads.Count),
		HottestShare:         result.Ratio(stats.Hottest[ordinaryDays], stats.Operations[ordinaryDays]),
		HottestShareAtLaunch: result.Ratio(stats.Hottest[launchDay], stats.Operations[launchDay]),
	}
	out.Ages[age].Leaderboards = figures
	if stats.Largest.Rows > 0 {
		figures.LargestPartition = &stats.Largest
		figures.PlayersAtLimit = w.playersAtLimits(v, stats)
	}
}

// playersAtLimits projects from the worst partitions, which grow in step with the players while the tracks stay the
// same.
func (w *Workload) playersAtLimits(v *variant, stats *ageStats) *result.PlayersAtLimit {
	reach := func(limit, now float64) *int64 { return new(int64(float64(w.Players()) * limit / now)) }
	// A server counts tombstones page by page, so those of one read stop growing once it fills a page.
	inOneRead := float64(stats.MostDeleted.Tombstones) / float64(v.kind.Stretches)
	inFullPage := float64(stats.MostDeleted.Tombstones) / float64(max(stats.MostDeleted.Rows, 1)) * store.PageRows
	reachTombstones := func(limit float64) *int64 {
		if inFullPage < limit {
			return nil
		}
		return reach(limit, inOneRead)
	}
	return &result.PlayersAtLimit{
		PartitionRows:    reach(result.AdvisedPartitionRows, float64(stats.Largest.Rows)),
		PartitionBytes:   reach(result.AdvisedPartitionBytes, float64(stats.Largest.Bytes)),
		TombstoneWarning: reachTombstones(result.TombstoneWarning),
		TombstoneFailure: reachTombstones(result.TombstoneFailure),
	}
}
