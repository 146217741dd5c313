package reports

import (
	"cmp"
	"fmt"
	"slices"

	"grind/reports/result"
)

func boardsOf(v *result.Variant) *result.Leaderboards { return v.Leaderboards }
func boardAudit(v *result.Variant) *result.BoardAudit {
	if auditOf(v) == nil {
		return nil
	}
	return v.Audit.BoardAudit
}

func isLeaderboards(all variants) bool { return len(all) > 0 && all[0].Leaderboards != nil }

func boardQueries() []query {
	return []query{
		{"top 100", func(v *result.Variant) *result.QueryCost { return v.Leaderboards.Top }},
		{"rank", func(v *result.Variant) *result.QueryCost { return v.Leaderboards.Rank }},
		{"around me", func(v *result.Variant) *result.QueryCost { return v.Leaderboards.Around }},
		{"last ten", func(v *result.Variant) *result.QueryCost { return v.Leaderboards.Plays }},
		{"by id", func(v *result.Variant) *result.QueryCost { return v.Leaderboards.Submission }},
	}
}

func boardFinding(r *result.Result, all variants) string {
	var clauses []string
	ranked := all.where(func(v *result.Variant) bool { return v.Leaderboards.Rank != nil })
	byRank := func(a, b *result.Variant) int {
		return cmp.Or(cmp.Compare(a.Leaderboards.Rank.RowsPerRead, b.Leaderboards.Rank.RowsPerRead),
			cmp.Compare(a.Risk, b.Risk))
	}
	if sound := ranked.where(isSound); len(sound) > 0 {
		best := slices.MinFunc(sound, byRank)
		dearest := slices.MaxFunc(ranked, byRank)
		text := fmt.Sprintf("%s wrongs nobody and finds a rank in %s rows", best.Name,
			figure(best.Leaderboards.Rank.RowsPerRead))
		if dearest.Leaderboards.Rank.RowsPerRead > 1.1*best.Leaderboards.Rank.RowsPerRead {
			text += fmt.Sprintf(", against %s for %s", figure(dearest.Leaderboards.Rank.RowsPerRead), dearest.Name)
		}
		clauses = append(clauses, text+reservations(best, sound))
	}
	return findingOf(r, clauses, all, func(a result.Audit) string {
		if a.Ghosts > 0 {
			return "shows " + plural(a.Ghosts, "ghost")
		}
		return ""
	})
}

func boardColumns() []column {
	faults := func(heading string, n func(*result.BoardAudit) int64) column {
		return from(heading, boardAudit, func(a *result.BoardAudit) string { return count(n(a)) })
	}
	top := boardQueries()[0].rows()
	rank := boardQueries()[1].rows()
	top.heading = "rows for top"
	rank.heading = "for a rank"
	return []column{
		top, rank, totalCost(), from("p50 ms", readLatency, p50), from("p99 ms", readLatency, p99), playersWrong(),
		faults("duplicates", func(a *result.BoardAudit) int64 { return a.Duplicates }),
		faults("ghosts", func(a *result.BoardAudit) int64 { return a.Ghosts }),
		faults("missing", func(a *result.BoardAudit) int64 { return a.MissingBests }),
	}
}

func boardSections(all variants) []Section {
	largest := func(v *result.Variant) *result.Partition { return v.Leaderboards.LargestPartition }
	limit := func(heading string, players func(*result.PlayersAtLimit) *int64) column {
		return from(heading, func(v *result.Variant) *result.PlayersAtLimit {
			return v.Leaderboards.PlayersAtLimit
		}, func(l *result.PlayersAtLimit) string {
			if n := players(l); n != nil {
				return compact(float64(*n))
			}
			return "never"
		})
	}
	return []Section{{
		ID: "partitions", Title: "Partitions", Caption: "The largest partition, " +
			"the share of deliveries that touch the hottest, and the tombstones that a read meets (simulated):",
		Table: tabulate(all,
			from("rows", largest, func(p *result.Partition) string { return count(p.Rows) }),
			from("bytes", largest, func(p *result.Partition) string { return size(p.Bytes) }),
			from("of the limit", largest, func(p *result.Partition) string {
				return percent(p.Rows, result.AdvisedPartitionRows)
			}),
			from("hottest", boardsOf, func(l *result.Leaderboards) string { return share(l.HottestShare) }),
			from("on launch day", boardsOf, func(l *result.Leaderboards) string {
				return share(l.HottestShareAtLaunch)
			}),
			from("tombstones a read", boardsOf, func(l *result.Leaderboards) string {
				return optional(l.TombstonesPerRead)
			})),
	}, {
		ID: "limits", Title: "Cassandra's limits", Caption: "The players at which a partition, or a read of one, " +
			"reaches each of Cassandra's limits at this age (projected):",
		Table: tabulate(all,
			limit("100,000 rows", func(l *result.PlayersAtLimit) *int64 { return l.PartitionRows }),
			limit("100 MB", func(l *result.PlayersAtLimit) *int64 { return l.PartitionBytes }),
			limit("tombstone warning", func(l *result.PlayersAtLimit) *int64 { return l.TombstoneWarning }),
			limit("tombstone failure", func(l *result.PlayersAtLimit) *int64 { return l.TombstoneFailure })),
	}, {
		ID: "reads", Title: "Each kind of read", Caption: "What one costs, on the last day (simulated):",
		Table: queryTable(all, "rows", boardQueries()), OnlyOnPage: true,
	}}
}

func explainBoard(e result.Example) string {
	twice := fmt.Sprintf("%s's best on %s is %s, but the board shows them with %s", e.Player, e.Subject,
		count(e.Expected), count(e.Actual))
	played := fmt.Sprintf(" too. That score (%s) was played on %s UTC", e.EventID, moment(e.OccurredAt))
	switch e.Cause {
	case result.Replay:
		return twice + played + ", and every score is a row."
	case result.RacedGhost:
		return twice + played + " and raced another submission, so nothing remembered to delete it."
	case result.Ghost:
		return twice + "."
	case result.Stranger:
		return fmt.Sprintf("%s is on %s, but is not in this traffic: has the service been given other traffic under "+
			"the same prefix?", e.Player, e.Subject)
	case result.MissingBest:
		return fmt.Sprintf("%s's best on %s is %s, and the board does not show it.", e.Player, e.Subject,
			count(e.Expected))
	case result.OutOfOrder:
		return fmt.Sprintf("%s's %s is out of order on %s.", e.Player, count(e.Actual), e.Subject)
	case result.WrongRank:
		return fmt.Sprintf("%s is number %s on %s, but is told %s, or is shown other neighbours.", e.Player,
			count(e.Expected), e.Subject, count(e.Actual))
	case result.WrongLog:
		return fmt.Sprintf("%s's last %s did not come back as sent; %s came back.", e.Player,
			plural(e.Expected, "play"), count(e.Actual))
	}
	return ""
}
