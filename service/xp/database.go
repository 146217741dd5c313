package xp

import (
	"context"

	"grind/service/store"
)

// Domain is the name by which a store's driver says that it holds this domain.
const Domain store.Domain = "xp"

// Database is a store that can hold XP.
type Database interface {
	store.Database
	// Account returns a player's rows in one variant. It needs a clock only for writes.
	Account(variant int, player string, clock Clock) Account
	// NewBatch starts a batch. The batches of one Commit cover different ranges of players.
	NewBatch(ctx context.Context) Batch
	// Examine makes reads, untimed, and returns what the store says that they cost.
	Examine(ctx context.Context, variant int, reads Reads) (store.ReadCost, error)
}

// Reads makes requests of the accounts that it opens.
type Reads func(open func(player string) Account) error

// Domain makes Requests a store.Schema: a store makes the tables that they use.
func (Requests) Domain() store.Domain { return Domain }

// Queries lists the requests for a store's Description, given the text of each.
func (r Requests) Queries(text func(Request) string) (queries []store.Query) {
	add := func(purpose string, requests []Request) {
		for _, request := range requests {
			queries = append(queries, store.Query{For: purpose, Text: text(request)})
		}
	}
	add("write", r.Write)
	add("read", r.Read)
	add("job", r.Job)
	return queries
}
