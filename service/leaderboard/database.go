package leaderboard

import (
	"context"

	"grind/service/store"
)

// Domain is the name by which a store's driver says that it holds this domain.
const Domain store.Domain = "leaderboards"

// Database is a store that can hold leaderboards.
type Database interface {
	store.Database
	// Boards returns one variant's tables and log.
	Boards(variant int) Store
	// NewBoardBatch starts a batch, which the next Commit loads.
	NewBoardBatch(ctx context.Context) Batch
	// ExamineBoards makes reads, untimed, and returns what the store says that they cost.
	ExamineBoards(ctx context.Context, variant int, reads func(Store) error) (store.ReadCost, error)
}

// Schema is the tables that a design needs. With any of them comes the log of submissions.
type Schema []Table

// Domain implements store.Schema.
func (Schema) Domain() store.Domain { return Domain }
