package receipt

import "context"

// Database is a database server that can keep the service's receipts.
type Database interface {
	// Receipts returns a variant's receipts, and first makes their table if there is none.
	Receipts(ctx context.Context, variant int) (Store, error)
	// ScanWrites is a Scan of every write that a variant holds.
	ScanWrites(ctx context.Context, variant int, visit func(Receipt) error) error
}
