package profile

import (
	"context"

	"grind/service/store"
)

// Domain is the name by which a store's driver says that it holds this domain.
const Domain store.Domain = "profiles"

// Database is a store that can hold profiles.
type Database interface {
	store.Database
	// Profiles returns one variant's documents. A store with no secondaries ignores fromSecondaries.
	Profiles(variant int, fromSecondaries bool) Store
	// NewProfileBatch starts a batch, which the next Commit loads.
	NewProfileBatch(ctx context.Context) Batch
	// ExamineProfiles makes reads, untimed, and returns what the store says that they cost.
	ExamineProfiles(ctx context.Context, variant int, reads func(Store) error) (store.ReadCost, error)
}

// Domain makes a Layout a store.Schema.
func (Layout) Domain() store.Domain { return Domain }
