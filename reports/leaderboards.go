package reports

import (
	"cmp"
	"fmt"
	"slices"

	"grind/reports/result"
	"grind/service/store"
)

type leaderboardDomain struct{ generic }

func (leaderboardDomain) recognizes(v *result.Variant) bool {
	return v.Leaderboards != nil || v.Audit.BoardAudit != nil
}

func (leaderboardDomain) rowsNote() string { return sampledRowsNote }

func (leaderboardDomain) costNote(*result.Result) string {
	return "Total cost is the rows read and written for each delivery: its share of reads and its write. " +
		"A ghost is an entry that is not its player's best."
}

// boardsOf is empty if the run did not count a variant's reads.
func boardsOf(v *result.Variant) *result.Leaderboards {
	return cmp.Or(v.Leaderboards, &result.Leaderboards{})
}

func boardQueries() []query {
	return []query{
		{"top 100", func(v *result.Variant) *result.QueryCost { return boardsOf(v).Top }},
		{"rank", func(v *result.Variant) *result.QueryCost { return boardsOf(v).Rank }},
		{"around me", func(v *result.Variant) *result.QueryCost { return boardsOf(v).Around }},
		{"last ten", func(v *result.Variant) *result.QueryCost { return boardsOf(v).Plays }},
		{"by id", func(v *result.Variant) *result.QueryCost { return boardsOf(v).Submission }},
	}
}

func (leaderboardDomain) finding(r *result.Result) string {
	var clauses []string
	ranked := variantsOf(r).where(func(v *result.Variant) bool { return boardsOf(v).Rank != nil })
	byRank := func(a, b *result.Variant) int {
		return cmp.Or(cmp.Compare(a.Leaderboards.Rank.RowsPerRead, b.Leaderboards.Rank.RowsPerRead),
			cmp.Compare(a.Risk, b.Risk))
	}
	if sound := ranked.where(isSound); len(sound) > 0 {
		best := slices.MinFunc(sound, byRank)
		dearest := slices.MaxFunc(ranked, byRank)
		text := fmt.Sprintf("%s is right for every player and finds a rank in %s rows", best.Name,
			figure(best.Leaderboards.Rank.RowsPerRead))
		if dearest.Leaderboards.Rank.RowsPerRead > 1.1*best.Leaderboards.Rank.RowsPerRead {
			text += fmt.Sprintf(", against %s for %s", figure(dearest.Leaderboards.Rank.RowsPerRead), dearest.Name)
		}
		clauses = append(clauses, text+reservations(best, sound))
	}
	return findingOf(r, clauses...)
}

func (leaderboardDomain) harm(a result.Audit) []string {
	if a.BoardAudit == nil || a.Ghosts == 0 {
		return nil
	}
	return []string{"shows " + plural(a.Ghosts, "ghost")}
}

func (leaderboardDomain) costColumns(*result.Result) []column {
	queries := boardQueries()
	return append([]column{queries[0].rows("rows for top"), queries[1].rows("for a rank"), totalCost()},
		readLatencyColumns()...)
}

func (leaderboardDomain) harmColumns() []column {
	audit := auditPart(func(a *result.Audit) *result.BoardAudit { return a.BoardAudit })
	return []column{
		countColumn("duplicates", audit, func(a *result.BoardAudit) int64 { return a.Duplicates }),
		countColumn("ghosts", audit, func(a *result.BoardAudit) int64 { return a.Ghosts }),
		countColumn("missing", audit, func(a *result.BoardAudit) int64 { return a.MissingBests }),
	}
}

func (leaderboardDomain) sections(r *result.Result) []Section {
	all := variantsOf(r)
	largest := func(v *result.Variant) *result.Partition { return boardsOf(v).LargestPartition }
	limit := func(heading string, players func(*result.PlayersAtLimit) *int64) column {
		return columnOf(heading, func(v *result.Variant) *result.PlayersAtLimit {
			return boardsOf(v).PlayersAtLimit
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
			columnOf("rows", largest, func(p *result.Partition) string { return count(p.Rows) }),
			columnOf("bytes", largest, func(p *result.Partition) string { return size(p.Bytes) }),
			columnOf("of the limit", largest, func(p *result.Partition) string {
				return percent(p.Rows, result.AdvisedPartitionRows)
			}),
			columnOf("hottest", boardsOf, func(l *result.Leaderboards) string { return share(l.HottestShare) }),
			columnOf("on launch day", boardsOf, func(l *result.Leaderboards) string {
				return share(l.HottestShareAtLaunch)
			}),
			columnOf("tombstones per read", boardsOf, func(l *result.Leaderboards) string {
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

func (leaderboardDomain) warnings(v *result.Variant) []string {
	tombstones := boardsOf(v).TombstonesPerRead
	rows := cmp.Or(v.Read.RowsPerRead, new(0.0))
	if v.Store != store.Embedded || tombstones == nil || *tombstones <= *rows/10 {
		return nil
	}
	return []string{v.Name + ": the embedded store purges tombstones at once, " +
		"so its latency has none of those that Cassandra would read."}
}

func (leaderboardDomain) explain(e result.Example) string {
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
