package cql

import (
	"cmp"
	"context"
	"math"
	"slices"

	gocql "github.com/apache/cassandra-gocql-driver/v2"
	"github.com/google/uuid"

	"grind/service/leaderboard"
	"grind/service/store"
)

// boards implements leaderboard.Store. Its writes take the real time at which they are sent. Simulated times could
// tie, and a delete would then win whichever came last. The server's would let a write that had timed out, and was run
// late by a node that had stalled, undo a newer one.
type boards struct {
	session *gocql.Session
	tables  *boardTables
	tracer  gocql.Tracer // nil but for the reads that are examined
}

// Boards returns one variant's keyspace as a store of leaderboards.
func (s *Server) Boards(variant int) leaderboard.Store {
	return boards{session: s.keyspaces[variant].session, tables: newBoardTables()}
}

// cells points at some of a row's fields, to bind or to scan into.
func cells(row *leaderboard.Row, columns []leaderboard.Column) []any {
	all := [...]any{
		leaderboard.TrackField: (*text)(&row.Track), leaderboard.ModeField: (*text)(&row.Mode),
		leaderboard.PlayerField: (*text)(&row.Player),
		leaderboard.TierField:   (*bigint)(&row.Tier), leaderboard.ScoreField: (*bigint)(&row.Score),
		leaderboard.ValueField: (*bigint)(&row.Value),
		leaderboard.IDField:    (*id)(&row.ID),
	}
	picked := make([]any, len(columns), len(columns)+3)
	for i, column := range columns {
		picked[i] = all[column.Field]
	}
	return picked
}

func (b boards) Put(ctx context.Context, table leaderboard.Table, row leaderboard.Row) error {
	t := &b.tables[table]
	return b.session.Query(t.put, cells(&row, t.all)...).DefaultTimestamp(true).ExecContext(ctx)
}

func (b boards) Delete(ctx context.Context, table leaderboard.Table, row leaderboard.Row) error {
	t := &b.tables[table]
	return b.session.Query(t.delete, cells(&row, t.key)...).DefaultTimestamp(true).ExecContext(ctx)
}

// Scan asks for each page itself, since the driver would read ahead. A page may be short without being the last.
func (b boards) Scan(
	ctx context.Context, table leaderboard.Table, query leaderboard.Query, visit func(*leaderboard.Row) bool,
) error {
	t := &b.tables[table]
	partition := leaderboard.Row{Board: query.Board, Player: query.Player}
	values := cells(&partition, t.partition)
	if len(query.Tiers) == 1 {
		partition.Tier = query.Tiers[0]
	}
	if t.scored {
		values = append(values, query.Low, query.High)
	}
	values = append(values, cmp.Or(query.Limit, math.MaxInt32))
	if len(query.Tiers) > 1 {
		values[len(t.partition)-1] = query.Tiers
		return b.scanTiers(ctx, t, values, query.Limit, visit)
	}

	var row leaderboard.Row
	var state []byte
	into, size := cells(&row, t.returned), store.PageRows
	if query.Limit == 0 {
		size = store.FirstBoardPage
	}
	for ; ; size = store.NextPage(size) {
		rows := b.session.Query(t.scan, values...).Trace(b.tracer).PageSize(size).PageState(state).IterContext(ctx)
		for rows.Scan(into...) {
			if !visit(&row) {
				return rows.Close()
			}
		}
		state = rows.PageState()
		if err := rows.Close(); err != nil || len(state) == 0 {
			return err
		}
	}
}

func (b boards) scanTiers(
	ctx context.Context, t *boardTable, values []any, limit int, visit func(*leaderboard.Row) bool,
) error {
	var row leaderboard.Row
	var all []leaderboard.Row
	rows := b.session.Query(t.scanTiers, values...).Trace(b.tracer).IterContext(ctx)
	for into := append([]any{(*bigint)(&row.Tier)}, cells(&row, t.returned)...); rows.Scan(into...); {
		all = append(all, row)
	}
	if err := rows.Close(); err != nil {
		return err
	}
	slices.SortStableFunc(all, func(x, y leaderboard.Row) int { return cmp.Compare(y.Tier, x.Tier) })
	for i := range all {
		if !visit(&all[i]) || i+1 == limit {
			break
		}
	}
	return nil
}

// logCells points at a submission's fields, in the order of logColumns.
func logCells(s *leaderboard.Submission) []any {
	return []any{
		(*id)(&s.ID), (*text)(&s.Track), (*text)(&s.Player), &s.Modifiers, (*text)(&s.Difficulty),
		(*text)(&s.Instrument), (*bigint)(&s.Score),
		(*bigint)(&s.Stars), &s.Accuracy, (*bigint)(&s.MissedNotes), (*bigint)(&s.GhostNotes), (*bigint)(&s.MaxCombo),
		(*bigint)(&s.OverdriveCount),
		(*bigint)(&s.Speed), (*bigint)(&s.PlayedAt),
	}
}

// logValuesOf binds an empty set where a null would write a tombstone.
func logValuesOf(s leaderboard.Submission) []any {
	if s.Modifiers == nil {
		s.Modifiers = []string{}
	}
	return logCells(&s)
}

func (b boards) PutSubmission(ctx context.Context, s leaderboard.Submission) error {
	return b.session.Query(putSubmission, logValuesOf(s)...).ExecContext(ctx)
}

func (b boards) PutPlay(ctx context.Context, s leaderboard.Submission) error {
	return b.session.Query(putPlay, logValuesOf(s)...).ExecContext(ctx)
}

func (b boards) submissions(
	ctx context.Context, statement string, values ...any,
) (found []leaderboard.Submission, _ error) {
	rows := b.session.Query(statement, values...).Trace(b.tracer).IterContext(ctx)
	var s leaderboard.Submission
	for into := logCells(&s); rows.Scan(into...); s.Modifiers = nil {
		if len(s.Modifiers) == 0 {
			s.Modifiers = nil
		}
		found = append(found, s)
	}
	return found, rows.Close()
}

func (b boards) Submission(ctx context.Context, wanted uuid.UUID) (leaderboard.Submission, bool, error) {
	found, err := b.submissions(ctx, findSubmission, gocql.UUID(wanted))
	if len(found) == 0 {
		return leaderboard.Submission{}, false, err
	}
	return found[0], true, err
}

func (b boards) Plays(ctx context.Context, player string) ([]leaderboard.Submission, error) {
	return b.submissions(ctx, findPlays, player, leaderboard.LastPlays)
}
