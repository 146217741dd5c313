package custom

import (
	"context"

	"grind/service/store"
)

// Domain is the name by which a store's driver says that it holds this domain.
const Domain store.Domain = "your own"

// Database is a store that can run a user's own steps.
type Database interface {
	store.Database
	// Own returns the engine for one variant's steps.
	Own(variant int) Engine
	// ExamineOwn makes requests, untimed, and returns what the store says that they cost.
	ExamineOwn(ctx context.Context, variant int, requests func(context.Context) error) (store.ReadCost, error)
}

// Domain makes a Design a store.Schema.
func (*Design) Domain() store.Domain { return Domain }
