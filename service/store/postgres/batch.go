package postgres

import (
	"context"
	"encoding/json"

	"grind/service/leaderboard"
	"grind/service/profile"
	"grind/service/xp"
)

// xpBatch implements xp.Batch.
type xpBatch struct{ *loader }

// NewBatch starts a batch, whose rows are written as they are added: all of one Commit must be of one slice.
func (s *Server) NewBatch(ctx context.Context) xp.Batch { return xpBatch{s.newLoader(ctx)} }

func (b xpBatch) Add(variant, _ int, player string, changes xp.Changes) error {
	tables := b.server.xp
	for _, in := range b.server.schemas {
		if in.requests.KeepsLedger() {
			for i := range changes.Grants {
				b.put(in, tables.ledger, b.newRow().text(player).grant(&changes.Grants[i]))
			}
		}
	}

	in := b.server.schemas[variant]
	for _, checkpoint := range changes.Checkpoints {
		b.put(in, tables.checkpoints, b.newRow().text(player).checkpoint(checkpoint))
	}
	for _, level := range changes.Levels {
		b.put(in, tables.levels, b.newRow().text(player).level(level))
	}
	for _, total := range changes.Increments {
		b.put(in, tables.counters, b.newRow().text(player).text(total.Mini).int(total.XP))
	}
	if changes.Rollup != nil {
		b.put(in, tables.rollups, b.newRow().text(player).rollup(*changes.Rollup))
	}
	return context.Cause(b.ctx)
}

// boardBatch implements leaderboard.Batch.
type boardBatch struct{ *loader }

// NewBoardBatch starts a batch, whose rows are written as they are added.
func (s *Server) NewBoardBatch(ctx context.Context) leaderboard.Batch {
	return boardBatch{s.newLoader(ctx)}
}

func (b boardBatch) AddSubmission(s leaderboard.Submission) error {
	for _, in := range b.server.schemas {
		b.put(in, b.server.boards.submissions, b.newRow().submission(&s))
	}
	return context.Cause(b.ctx)
}

func (b boardBatch) AddRow(variant int, table leaderboard.Table, row leaderboard.Row, deleted bool) error {
	t := b.server.boards.tables[table]
	b.add(destination{b.server.schemas[variant], t.table, deleted}, b.newRow().fields(&row, t.fields))
	return context.Cause(b.ctx)
}

// profileBatch implements profile.Batch.
type profileBatch struct {
	*loader
	tables *profileSchema
}

// NewProfileBatch is NewBoardBatch for profiles.
func (s *Server) NewProfileBatch(ctx context.Context) profile.Batch {
	return profileBatch{s.newLoader(ctx), newProfileSchema()}
}

func (b profileBatch) PutProfile(variant int, player string, state *profile.State) error {
	document, err := json.Marshal(countersOf(state.Profile))
	if err != nil {
		return err
	}
	b.put(b.server.schemas[variant], b.tables.profiles,
		b.newRow().text(player).jsonb(document).int(state.Changes).ints(state.Marks))
	return context.Cause(b.ctx)
}

func (b profileBatch) PutDocument(variant int, list profile.List, items []profile.Item) error {
	row, err := b.newRow().document(list, items)
	if err != nil {
		return err
	}
	b.put(b.server.schemas[variant], b.tables.lists[list.Kind].documents, row)
	return context.Cause(b.ctx)
}

func (b profileBatch) AddRecord(variant int, list profile.List, item profile.Item) error {
	b.put(b.server.schemas[variant], b.tables.lists[list.Kind].records, b.newRow().list(list).item(&item))
	return context.Cause(b.ctx)
}

func (b profileBatch) AddMark(variant int, player string, mark int64) error {
	b.put(b.server.schemas[variant], b.tables.marks, b.newRow().text(player).int(mark))
	return context.Cause(b.ctx)
}
