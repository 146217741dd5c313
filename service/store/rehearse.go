package store

import "context"

// Rehearser is a Database that can say what writes cost, by making them and taking them back.
type Rehearser interface {
	// Rehearse undoes whatever the requests do to a variant, and returns what the store says that they cost.
	// Nothing else may use the variant meanwhile.
	Rehearse(ctx context.Context, variant int, requests func(context.Context) error) (ReadCost, error)
}
