package mongo

import (
	"context"

	"grind/service/xp"
)

// batch implements xp.Batch.
type batch struct{ *sender }

// NewBatch starts a batch, whose rows are written as they are added: all of one Commit must be of one slice.
func (s *Server) NewBatch(ctx context.Context) xp.Batch { return batch{s.newSender(ctx)} }

func (b batch) Add(variant, _ int, player string, changes xp.Changes) error {
	for _, d := range b.server.databases {
		if d.Requests.KeepsLedger() {
			for _, grant := range changes.Grants {
				b.insert(d, ledger, fromGrant(player, grant))
			}
		}
	}

	d := b.server.databases[variant]
	for _, checkpoint := range changes.Checkpoints {
		// A job's run is in one slice, so no later one has another value for the key.
		b.insert(d, checkpoints, fromCheckpoint(player, checkpoint))
	}
	for _, row := range changes.Levels {
		b.upsert(d, set(levels, fromLevel(player, row)))
	}
	for _, total := range changes.Increments {
		b.upsert(d, increment(player, total))
	}
	if changes.Rollup != nil {
		b.upsert(d, set(rollups, fromRollup(player, *changes.Rollup)))
	}
	return context.Cause(b.ctx)
}
