package store

import (
	"context"

	"grind/service/custom"
	"grind/service/leaderboard"
	"grind/service/profile"
	"grind/service/receipt"
	"grind/service/xp"
)

// Database is a real store, with a database for each of some variants, which it knows by their numbers.
type Database interface {
	Describe(variant int) Description
	Footprints(ctx context.Context) ([]Footprint, error)
	// Commit ends the closed batches, and leaves each of their slices in files of its own if it can.
	Commit(ctx context.Context) error
	// Settle returns once the store has no work left over from a load.
	Settle(ctx context.Context) error
	// IsTimeout reports whether a request failed because the store or its driver stopped waiting.
	IsTimeout(err error) bool
	Close() error

	// Account needs a clock only for writes.
	Account(variant int, player string, clock xp.Clock) xp.Account
	// NewBatch starts a batch. Those of one Commit cover different ranges of players.
	NewBatch(ctx context.Context) xp.Batch
	// Examine makes reads, untimed, and returns what the store says that they cost.
	Examine(ctx context.Context, variant int, reads Reads) (ReadCost, error)

	// The same three, for leaderboards.
	Boards(variant int) leaderboard.Store
	NewBoardBatch(ctx context.Context) leaderboard.Batch
	ExamineBoards(ctx context.Context, variant int, reads func(leaderboard.Store) error) (ReadCost, error)
}

// Documents is what a Database has besides, if it can hold profiles.
type Documents interface {
	Profiles(variant int, fromSecondaries bool) profile.Store
	NewProfileBatch(ctx context.Context) profile.Batch
	ExamineProfiles(ctx context.Context, variant int, reads func(profile.Store) error) (ReadCost, error)
}

// Server is a Database in another process, where a variant's rows can outlive grind.
type Server interface {
	Database
	// Nodes is how many hold data and are up, or 0 if that cannot be told.
	Nodes() int
	// Own and ExamineOwn are for a design of the user's.
	Own(variant int) custom.Engine
	ExamineOwn(ctx context.Context, variant int, reads func(context.Context) error) (ReadCost, error)
	// Receipts and ScanWrites are for the service. The first makes what it needs, and the second is a receipt.Scan.
	Receipts(ctx context.Context, variant int) (receipt.Store, error)
	ScanWrites(ctx context.Context, variant int, visit func(receipt.Receipt) error) error

	Create(ctx context.Context, variants []Variant) error
	Reopen(ctx context.Context, variants []Variant) error
	// Adopt has Drop remove what was reopened too, which another worker of this run has made.
	Adopt()
	Drop(ctx context.Context) error
	HowToDrop(namespace string) string
	SaveManifest(ctx context.Context, text string) error
	Manifest(ctx context.Context, namespace string) (string, error)
}
