package result

import "grind/units"

// Audit compares every player's final answer with the truth.
type Audit struct {
	Basis          Basis `json:"basis"`
	PlayersChecked int64 `json:"players_checked"`
	PlayersWrong   int64 `json:"players_wrong"`
	// Only the scenario's domain has its part.
	*XPAudit
	*BoardAudit
	*ProfileAudit
	*OwnAudit
	Examples []Example `json:"examples,omitempty"`
}

// XPAudit adds up how far each answer is below or above the truth.
type XPAudit struct {
	XPLost  int64 `json:"xp_lost"`
	XPExtra int64 `json:"xp_extra"`
}

// Cause is a kind of wrong answer.
type Cause string

// The values of Cause.
const (
	BehindCut  Cause = "behind-cut"
	Redelivery Cause = "redelivery"
	Race       Cause = "race"
	Drift      Cause = "drift"
	StoreFault Cause = "store" // the store's answer is not the one that the design gives in simulation

	// Under real faults, an answer is above or below the truth.
	Retried Cause = "retried"
	Missed  Cause = "missed"

	// An entry on a board is not its player's best: under a design that keeps every score, after a race, or otherwise.
	Replay      Cause = "replay"
	RacedGhost  Cause = "raced-ghost"
	Ghost       Cause = "ghost"
	Stranger    Cause = "stranger" // its player is not in the traffic
	MissingBest Cause = "missing-best"
	OutOfOrder  Cause = "out-of-order"
	WrongRank   Cause = "wrong-rank"
	WrongLog    Cause = "wrong-log"

	// Under a user's own design, beside BehindCut and Redelivery.
	LastArrival  Cause = "last-arrival"
	Collision    Cause = "collision"
	MissedBucket Cause = "missed-bucket"
	LostWrite    Cause = "lost-write"
	Unexplained  Cause = "unexplained"

	Expired        Cause = "expired"
	ExpiredReceipt Cause = "expired-receipt" // the row that would have stopped a redelivery
	Outlived       Cause = "outlived"        // an event from before expect.within still counts
	EmptyAnswer    Cause = "empty-answer"
	NoCount        Cause = "no-count" // one row stands for many, and does not say so
	CutOff         Cause = "cut-off"
	MissingNewest  Cause = "missing-newest"
	MissingOldest  Cause = "missing-oldest"
	UnsafeJob      Cause = "unsafe-job" // a visit of the job that crashed, or was made twice, miscounted
	Rounding       Cause = "rounding"

	WrongCounter Cause = "wrong-counter"
	WrongList    Cause = "wrong-list"
	DocumentFull Cause = "document-full"
)

// Example is one wrong answer, and the delivery that first made it wrong.
type Example struct {
	Cause    Cause  `json:"cause"`
	Player   string `json:"player"`
	Mini     string `json:"mini,omitempty"`
	Subject  string `json:"subject,omitempty"` // outside XP: the board, the counter or the list
	Expected int64  `json:"expected"`
	Actual   int64  `json:"actual"`

	EventID     string     `json:"event_id,omitempty"`
	Amount      int64      `json:"amount,omitempty"`
	OccurredAt  units.Time `json:"occurred_at,omitempty"`
	DeliveredAt units.Time `json:"delivered_at,omitempty"`
	Cut         units.Time `json:"cut,omitempty"`    // the cut that it landed behind
	JobAt       units.Time `json:"job_at,omitempty"` // the job that set that cut

	// Under a user's own design, Own takes the place of Expected and Actual.
	// The event has a Value, and is one of so many Events.
	Own    *OwnAnswer `json:"own,omitempty"`
	Value  string     `json:"value,omitempty"`
	Events int64      `json:"events,omitempty"`
	Detail string     `json:"detail,omitempty"` // which buckets, how long rows last, or the reply
}
