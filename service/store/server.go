package store

import "context"

// Database is a real store, with a database for each of some variants, which it knows by their numbers. For each domain
// that it holds, it also implements the Database interface of that domain's package.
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
}

// Server is a Database in another process, where a variant's rows can outlive grind.
type Server interface {
	Database
	// Nodes is how many nodes hold data and are up, or 0 if that cannot be told.
	Nodes() int

	// Create makes each variant's namespace and tables. Whether or not it fails, Drop removes what it made.
	Create(ctx context.Context, variants []Variant) error
	// Reopen uses the namespaces that an earlier run kept, or that another worker made.
	Reopen(ctx context.Context, variants []Variant) error
	// Adopt has Drop remove what was reopened too, which another worker of this run has made.
	Adopt()
	// Drop removes the namespaces that Create made, and no others.
	Drop(ctx context.Context) error
	// HowToDrop returns what a person would type to remove a namespace.
	HowToDrop(namespace string) string
	// SaveManifest stores a text beside the first variant's rows.
	SaveManifest(ctx context.Context, text string) error
	// Manifest returns the text that was saved in a namespace, or "" if there is none.
	Manifest(ctx context.Context, namespace string) (string, error)
}
