package boardsim

import (
	"context"
	"slices"

	"grind/reports/result"
	"grind/service/leaderboard"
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
				boards.RowPerPlayer = !leaderboard.Has(v.kind.Tables[0].Layout().Order, leaderboard.IDField)
			}
		}

		var measured *findings
		if v.measured != nil {
			measured = &v.measured.findings
		}
		audit, counters := workload.ReportAudit(r, w.Scenario, v.Variant, &v.simulated.findings, measured)
		audit.BoardAudit = new(result.BoardAudit(counters))
		out.Audit = audit
		for j := range out.Audit.Examples {
			w.explain(v, &out.Audit.Examples[j])
		}
	}
	return nil
}

func (w *Workload) reportAge(out *result.Variant, v *variant, age int) {
	c, log := &v.ages[age], &w.log[age]
	reads := workload.Total(append(c.reads[:], log.plays, log.submission)...)
	writes := workload.Total(c.writes, log.writes)
	workload.ReportCosts(out, age, reads, writes)
	if age == len(v.ages)-1 {
		workload.ReportTotalCost(out, float64(w.Scenario.Measure.ReadsPerWrite), writes, 0)
	}
	figures := &result.Leaderboards{
		Top: c.reads[readTop].AsQuery(), Rank: c.reads[readRank].AsQuery(), Around: c.reads[readAround].AsQuery(),
		Plays: log.plays.AsQuery(), Submission: log.submission.AsQuery(),
		TombstonesPerRead:    result.Ratio(reads.Tombstones, reads.Count),
		HottestShare:         result.Ratio(c.hottest[0], c.operations[0]),
		HottestShareAtLaunch: result.Ratio(c.hottest[1], c.operations[1]),
	}
	out.Ages[age].Leaderboards = figures
	if c.largest.Rows > 0 {
		figures.LargestPartition = &c.largest
		figures.PlayersAtLimit = w.playersAtLimits(v, c)
	}
}

// playersAtLimits projects from the worst partitions, which grow in step with the players while the tracks stay the
// same.
func (w *Workload) playersAtLimits(v *variant, c *ageCensus) *result.PlayersAtLimit {
	reach := func(limit, now float64) *int64 { return new(int64(float64(w.Players()) * limit / now)) }
	// A server counts tombstones page by page, so those of one read stop growing once it fills a page.
	inOneRead := float64(c.deadest.Tombstones) / float64(v.kind.Stretches)
	inFullPage := float64(c.deadest.Tombstones) / float64(max(c.deadest.Rows, 1)) * store.PageRows
	reachTombstones := func(limit float64) *int64 {
		if inFullPage < limit {
			return nil
		}
		return reach(limit, inOneRead)
	}
	return &result.PlayersAtLimit{
		PartitionRows:    reach(result.AdvisedPartitionRows, float64(c.largest.Rows)),
		PartitionBytes:   reach(result.AdvisedPartitionBytes, float64(c.largest.Bytes)),
		TombstoneWarning: reachTombstones(result.TombstoneWarning),
		TombstoneFailure: reachTombstones(result.TombstoneFailure),
	}
}

// explain finds the delivery behind a ghost, and why the design left it.
func (w *Workload) explain(v *variant, e *result.Example) {
	player, known := slices.BinarySearch(w.names, e.Player)
	if e.Cause != result.Ghost || !known {
		return
	}
	for _, plays := range w.plays {
		for i := range plays {
			p := &plays[i]
			if int(p.player) != player || int64(p.score) != e.Actual ||
				subjectOf(w.boards[p.track][p.mode]) != e.Subject {
				continue
			}
			e.EventID = p.id.String()
			e.OccurredAt = p.time
			e.DeliveredAt = p.at
			switch raced := w.overlapping(plays[i:]) > 1 || i > 0 && w.overlapping(plays[i-1:]) > 1; {
			case v.kind.Exact:
			case !v.kind.Tables[0].HasDeletes():
				e.Cause = result.Replay
			case raced:
				e.Cause = result.RacedGhost
			}
			return
		}
	}
}
