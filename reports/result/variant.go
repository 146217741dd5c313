package result

import (
	"slices"

	"grind/units"
)

// Variant is one design on one store. Its embedded Age is the final one.
type Variant struct {
	Name     string    `json:"name"`
	Design   string    `json:"design"`
	Store    string    `json:"store"`
	Database *Database `json:"database"`
	// Risk is how the design is known to go wrong, whether or not it did here. An exact design has none.
	Risk string `json:"risk,omitempty"`

	Loaded Loaded `json:"loaded"`
	Age
	Job         *Job              `json:"job"`
	Cost        *Cost             `json:"cost"`
	UnderFaults *UnderFaults      `json:"under_faults,omitempty"`
	Saturation  *Saturation       `json:"saturation,omitempty"`
	Audit       Audit             `json:"audit"`
	Check       *Check            `json:"check" since:"0.5.0"`
	CurveChange *CurveChangeCosts `json:"curve_change,omitempty"`

	Ages []Age `json:"ages"` // youngest first, ending with the final one
}

// Database is the store's version and the settings that bear on a timing.
type Database struct {
	Version  string            `json:"version"`
	Settings map[string]string `json:"settings"`
	Schema   string            `json:"schema,omitempty"` // as it was made on a server
	Queries  []Query           `json:"queries,omitempty"`
}

// Query is what a design sends to a server for one purpose: "write", "read" or "job".
type Query struct {
	For  string `json:"for"`
	Text string `json:"text"`
}

// Age is a variant's figures when accounts are a given age.
type Age struct {
	Weeks   float64  `json:"weeks"`
	Read    Read     `json:"read"`
	Write   Write    `json:"write"`
	Load    *Load    `json:"load"`
	Storage *Storage `json:"storage"`
	// Examined is for a variant on a database server.
	Examined *Examined `json:"examined" since:"0.5.0"`

	Leaderboards *Leaderboards `json:"leaderboards,omitempty"`
	Profiles     *Profiles     `json:"profiles,omitempty"`
}

// Read is what one read costs. Rows, bytes and round trips are simulated and exact.
type Read struct {
	Timing
	// Answers is nil if nothing was timed, and in a result from before 0.5.0.
	*Answers
	RowsPerRead       *float64 `json:"rows_per_read"`
	BytesPerRead      *float64 `json:"bytes_per_read"`
	RoundTripsPerRead *float64 `json:"round_trips_per_read"`

	// What the store says of a sample of reads.
	FilesPerRead             *float64 `json:"files_per_read"`
	ServerRowsPerRead        *float64 `json:"server_rows_per_read" since:"0.2.0"`
	TombstonesPerRead        *float64 `json:"tombstones_per_read" since:"0.2.0"`
	KeysExaminedPerRead      *float64 `json:"keys_examined_per_read" since:"0.2.0"`
	DocumentsExaminedPerRead *float64 `json:"documents_examined_per_read" since:"0.2.0"`
}

// Write is what one delivery costs. The counts are simulated, and are averages from the start to this age.
type Write struct {
	Timing
	RowsReadPerWrite    *float64 `json:"rows_read_per_write"`
	RowsWrittenPerWrite *float64 `json:"rows_written_per_write"`
	BytesPerWrite       *float64 `json:"bytes_per_write"`
	RoundTripsPerWrite  *float64 `json:"round_trips_per_write"`
	Conflicts           int64    `json:"conflicts"` // compare-and-sets that lost and were tried again
}

// Storage is the data that a timing ran against.
type Storage struct {
	Rows                 int64    `json:"rows,omitzero"` // which are not known of a user's own design
	DiskBytes            *int64   `json:"disk_bytes"`    // of one copy
	BytesPerRow          *float64 `json:"bytes_per_row" since:"0.2.0"`
	LargestPartitionRows int64    `json:"largest_partition_rows,omitzero"` // profiles have no partitions
	// LargestPartitionBytes is the server's estimate of the most that one file holds of a partition.
	LargestPartitionBytes *int64   `json:"largest_partition_bytes" since:"0.2.0"`
	ShareOfRAM            *float64 `json:"share_of_ram"`
	Flushed               bool     `json:"flushed"`
}

// Job is a design's periodic job over the whole run. Its rows include the list that tells it whom to visit.
type Job struct {
	Period      units.Duration `json:"period"`
	Grace       units.Duration `json:"grace"`
	Visits      int64          `json:"visits"` // one for each player that each run had work for
	RowsRead    int64          `json:"rows_read"`
	RowsWritten int64          `json:"rows_written"`
	RoundTrips  int64          `json:"round_trips"`
	// LaterThanGrace counts the events that first arrived more than Grace after they happened.
	LaterThanGrace int64 `json:"later_than_grace"`
}

// Cost is the rows read and written for each delivery: by the reads that go with it, by itself, and by the job.
type Cost struct {
	Reads float64 `json:"reads"`
	Write float64 `json:"write"`
	Job   float64 `json:"job"`
	Total float64 `json:"total"`
	// Examined is known for a user's own design, whose counted rows are only those that came back.
	Examined *ExaminedCost `json:"examined" since:"0.5.0"`
}

// CurveChangeCosts is what a new level curve does under one design. It is simulated.
type CurveChangeCosts struct {
	RowsRewritten   int64 `json:"rows_rewritten"`
	PlayersPromoted int64 `json:"players_promoted"`
	PlayersDemoted  int64 `json:"players_demoted"`
	// PlayersLeftLower still see a lower level on some mini after the compensating grant, if there is one.
	PlayersLeftLower int64 `json:"players_left_lower"`
}

// Failed counts the timed operations that did, reads and writes together.
func (a Age) Failed() int64 { return a.Read.Errors + a.Write.Errors }

// HasErrors reports whether any timed operation failed, at any age.
func (v *Variant) HasErrors() bool {
	return slices.ContainsFunc(v.Ages, func(a Age) bool { return a.Failed() > 0 })
}
