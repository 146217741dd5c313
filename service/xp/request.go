package xp

import "slices"

// Request names a method of Account.
type Request string

// The values of Request.
const (
	RequestAppendGrant   Request = "AppendGrant"
	RequestGrants        Request = "Grants"
	RequestRollup        Request = "Rollup"
	RequestPutRollup     Request = "PutRollup"
	RequestCheckpoints   Request = "Checkpoints"
	RequestPutCheckpoint Request = "PutCheckpoint"
	RequestLevel         Request = "Level"
	RequestLevels        Request = "Levels"
	RequestSwapLevel     Request = "SwapLevel"
	RequestIncrement     Request = "Increment"
	RequestCounters      Request = "Counters"
)

// Requests lists the requests that a design may make, in the order in which it first makes them.
type Requests struct{ Write, Read, Job []Request }

// All lists each request once.
func (r Requests) All() []Request {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(r.Write, r.Read, r.Job))))
}

// KeepsLedger reports whether the design has a ledger. It must then append every delivery unchanged, since a load
// writes one ledger for all.
func (r Requests) KeepsLedger() bool { return slices.Contains(r.Write, RequestAppendGrant) }
