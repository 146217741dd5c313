// Package store holds what the stores have in common: how one is named, the Driver that describes it, its options,
// and what it can say about itself. It knows no domain. The stores are its subpackages, and drivers is their table.
package store

import (
	"context"
	"errors"
	"runtime/debug"
)

// ErrDiskFull is the failure of a write that may still land, once the disk has room.
var ErrDiskFull = errors.New("the disk is full")

// Containers is the nodes of a server that grind started, and so may administer.
type Containers interface {
	Dialer
	// Exec runs a command on every node, and returns what each printed.
	Exec(ctx context.Context, command ...string) ([]string, error)
}

// Description is how a store holds one variant.
type Description struct {
	Version  string
	Settings map[string]string // those that bear on a timing
	Schema   string
	Queries  []Query
	// Freshness goes by the options in force, whether the variant, the URL or a default chose them.
	Freshness Freshness
}

// Freshness says when the store promises that a read sees every write that was acknowledged before it began. It does
// not cover reads that are sent to a secondary or a cache.
type Freshness int

// The values of Freshness.
const (
	AlwaysFresh Freshness = iota
	FreshWithoutFaults
	MayLag
)

// ReadsMayLag reports whether a sound design may read an old answer.
func (f Freshness) ReadsMayLag(underFaults bool) bool {
	return f == MayLag || f == FreshWithoutFaults && underFaults
}

// Query is what a design sends to a server for one purpose: "write", "read" or "job".
type Query struct{ For, Text string }

// ModuleVersion returns the version of a library in this program.
func ModuleVersion(path string) string {
	if build, ok := debug.ReadBuildInfo(); ok {
		for _, module := range build.Deps {
			if module.Path == path {
				return module.Version
			}
		}
	}
	return "of unknown version"
}

// Footprint is the room that one copy of a variant's rows takes. What cannot be known is nil.
type Footprint struct {
	DiskBytes, LargestPartitionBytes *int64
	// LocalBytes is every copy together, if they are on this machine.
	LocalBytes *int64
	// Flushed says that each slice of the load was written out before the next.
	Flushed bool
}

// ReadCost is what a store says that some reads cost it, all together. What it does not say is nil.
type ReadCost struct {
	Files, Rows, Tombstones, Keys, Documents *int64
}

const (
	// PageRows is how many ledger rows a server is asked for at a time.
	PageRows = 5000
	// FirstCheckpointPage is small, because a read nearly always stops at the first or second checkpoint.
	FirstCheckpointPage = 4
	// FirstBoardPage is for a scan of a board that may stop at any row. It has room for the top of one.
	FirstBoardPage = 128
)

// NextPage grows fast, so that a long walk takes few round trips.
func NextPage(rows int) int { return min(8*rows, PageRows) }
