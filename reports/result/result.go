// Package result is what a run found, as plain data, and its file, result.json. The run loop writes it, and every
// report needs nothing else. A figure that cannot be known is null, never 0.
package result

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"grind/input"
	"grind/units"
)

// Format is the version of the file's layout.
const Format = 1

// Basis says where a figure comes from.
type Basis string

// The values of Basis.
const (
	Assumed   Basis = "assumed"   // in a plan: given by the user, or a default
	Projected Basis = "projected" // in a plan: worked out from the others
	Simulated Basis = "simulated" // the design's own code, on the memory store
	Measured  Basis = "measured"  // on a store that really held the data
)

// Result is one run.
type Result struct {
	Format int    `json:"format"`
	Name   string `json:"name"`
	// Partial is set when the run stopped early. Its figures then cover only what had been done.
	Partial   bool            `json:"partial"`
	Command   string          `json:"command,omitempty"` // repeats the run
	Seed      uint64          `json:"seed"`
	StartedAt time.Time       `json:"started_at"`
	Seconds   float64         `json:"seconds"`
	Scenario  json.RawMessage `json:"scenario"`
	Versions  Versions        `json:"versions"`
	Hardware  Hardware        `json:"hardware"` // with Workers, the first worker's
	Workers   *Workers        `json:"workers,omitempty"`

	Traffic     Traffic      `json:"traffic"`
	CurveChange *CurveChange `json:"curve_change,omitempty"`
	Faults      []Fault      `json:"faults,omitempty"`
	Variants    []Variant    `json:"variants"`
	Thresholds  []Verdict    `json:"thresholds"`
	Notes       []string     `json:"notes,omitempty"`
	Dataset     *Dataset     `json:"dataset,omitempty"`
}

// Dataset is rows that were left on their servers for a later run.
type Dataset struct {
	Name string `json:"name"`
	// Reused is set if an earlier run loaded them.
	Reused bool `json:"reused"`
	// Remove is what to type to be rid of them.
	Remove []string `json:"remove"`
}

// Workers is the pods that shared a run.
type Workers struct {
	Count int64  `json:"count"`
	Image string `json:"image"`
	// StartSpread is the most that they began one turn apart, by their own clocks.
	StartSpread float64 `json:"start_spread_ms"`
}

// Versions names the code that ran.
type Versions struct {
	Tool      string `json:"tool"`
	Generator int    `json:"generator"`
	Go        string `json:"go"`
}

// Hardware is the machine that ran it.
type Hardware struct {
	OS          string `json:"os"`
	Arch        string `json:"arch"`
	CPU         string `json:"cpu"`
	Cores       int    `json:"cores"`
	MemoryBytes int64  `json:"memory_bytes"`
}

func (h Hardware) String() string {
	return fmt.Sprintf("%s, %d cores, %s of RAM, %s/%s", h.CPU, h.Cores, humanize.Bytes(uint64(h.MemoryBytes)), h.OS,
		h.Arch)
}

// CurveChange is what a new level curve does to players when every total is right.
type CurveChange struct {
	At                 units.Time `json:"at"`
	PlayersPromoted    int64      `json:"players_promoted"`
	PlayersDemoted     int64      `json:"players_demoted"`
	Compensated        bool       `json:"compensated"`
	CompensatingGrants int64      `json:"compensating_grants"`
	CompensatingXP     int64      `json:"compensating_xp"`
}

// Outcome is how a threshold came out.
type Outcome string

// The values of Outcome.
const (
	Passed   Outcome = "passed"
	Failed   Outcome = "failed"
	Unjudged Outcome = "unjudged"
)

// Verdict is one threshold applied to one variant.
type Verdict struct {
	Threshold string   `json:"threshold"`
	Variant   string   `json:"variant"`
	Outcome   Outcome  `json:"outcome"`
	Value     *float64 `json:"value"`
	Baseline  *float64 `json:"baseline,omitempty"` // the same figure in the baseline
	Reason    string   `json:"reason,omitempty"`   // why it could not be judged, or what a latency's verdict rests on
}

// Ratio returns a/b, or nil if b is 0.
func Ratio(a, b int64) *float64 {
	if b == 0 {
		return nil
	}
	return new(float64(a) / float64(b))
}

// Find returns the variant of a name, or nil.
func (r *Result) Find(name string) *Variant {
	if i := slices.IndexFunc(r.Variants, func(v Variant) bool { return v.Name == name }); i >= 0 {
		return &r.Variants[i]
	}
	return nil
}

// Names lists the variants' names.
func (r *Result) Names() (names []string) {
	for i := range r.Variants {
		names = append(names, r.Variants[i].Name)
	}
	return names
}

// Settings is the parts of a result's scenario that reports need.
type Settings struct {
	Events  EventFiles
	Traffic struct {
		PerWeek float64 `json:"per_week"`
	}
	Measure struct {
		Rate          float64
		Duration      string
		ReadsPerWrite float64 `json:"reads_per_write"`
		WritesPerRead float64 `json:"writes_per_read"`
	}
	Thresholds []string
}

// EventFiles names a run's event files, with commas between. It is empty for generated traffic.
type EventFiles string

// UnmarshalJSON reads one path or a list of them.
func (e *EventFiles) UnmarshalJSON(text []byte) error {
	var paths []string
	if json.Unmarshal(text, &paths) != nil {
		return json.Unmarshal(text, (*string)(e))
	}
	*e = EventFiles(strings.Join(paths, ", "))
	return nil
}

// Settings reads those parts from the result's scenario.
func (r *Result) Settings() (s Settings, err error) {
	if err := json.Unmarshal(r.Scenario, &s); err != nil {
		return s, input.Errorf("the result's scenario is damaged: %w", err)
	}
	if s.Measure.WritesPerRead > 0 {
		s.Measure.ReadsPerWrite = 1 / s.Measure.WritesPerRead
	}
	return s, nil
}
