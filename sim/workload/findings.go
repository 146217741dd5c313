package workload

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"grind/reports/result"
	"grind/scenarios/config"
)

// MaxSuspects is how many wrong answers are kept to be explained later.
const MaxSuspects = 1000

// Counters is what one domain's audit adds up, such as the XP that was lost.
type Counters[C any] interface {
	comparable
	Plus(C) C
}

// Findings is what the audit of one variant has found. It is the same in whatever order players are checked, and
// however they are shared among goroutines and workers. Its methods are safe for concurrent use, and gob encodes it.
//
// A domain that can name the cause of a wrong answer at once keeps Examples. One that must replay the player to find
// the cause keeps Suspects, with the Answer that the replay needs.
type Findings[C Counters[C], Answer any] struct {
	mu sync.Mutex

	PlayersChecked, PlayersWrong int64
	Counters                     C
	// Examples has one for each cause, in the order of causes.
	Examples []result.Example
	// Suspects are the wrong players with the lowest numbers, in rising order.
	Suspects []Suspect[Answer]
}

// Suspect is a player whose answer was wrong.
type Suspect[Answer any] struct {
	Player int
	Answer Answer
}

// NoAnswer is the Answer of a domain that keeps no suspects.
type NoAnswer struct{}

// Add counts some more checked players, wrong players and counters, any of which may be zero, and keeps examples.
func (f *Findings[C, Answer]) Add(checked, wrong int64, counters C, examples ...result.Example) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.PlayersChecked += checked
	f.PlayersWrong += wrong
	f.Counters = f.Counters.Plus(counters)
	for _, example := range examples {
		f.keepExample(example)
	}
}

// AddRight counts one player whose answer was right.
func (f *Findings[C, Answer]) AddRight() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.PlayersChecked++
}

// AddSuspect counts one player whose answer was wrong.
func (f *Findings[C, Answer]) AddSuspect(player int, answer Answer, counters C) {
	f.Add(1, 1, counters)
	f.keepSuspect(Suspect[Answer]{player, answer})
}

// Merge adds the findings of other players, which nothing may be adding to. firstPlayer is the number that their
// player 0 has here.
func (f *Findings[C, Answer]) Merge(other *Findings[C, Answer], firstPlayer int) {
	f.Add(other.PlayersChecked, other.PlayersWrong, other.Counters, other.Examples...)
	for _, s := range other.Suspects {
		f.keepSuspect(Suspect[Answer]{firstPlayer + s.Player, s.Answer})
	}
}

// keepExample holds on to the example of each cause that sorts first.
func (f *Findings[C, Answer]) keepExample(e result.Example) {
	i, found := slices.BinarySearchFunc(f.Examples, e.Cause, func(kept result.Example, cause result.Cause) int {
		return cmp.Compare(kept.Cause, cause)
	})
	if !found {
		f.Examples = slices.Insert(f.Examples, i, e)
		return
	}
	kept := &f.Examples[i]
	order := cmp.Or(
		strings.Compare(e.Player, kept.Player),
		strings.Compare(e.Subject, kept.Subject),
		cmp.Compare(e.Actual, kept.Actual),
	)
	if order < 0 {
		*kept = e
	}
}

func (f *Findings[C, Answer]) keepSuspect(s Suspect[Answer]) {
	f.mu.Lock()
	defer f.mu.Unlock()
	i, _ := slices.BinarySearchFunc(f.Suspects, s.Player, func(kept Suspect[Answer], player int) int {
		return cmp.Compare(kept.Player, player)
	})
	if i < MaxSuspects {
		f.Suspects = slices.Insert(f.Suspects[:min(len(f.Suspects), MaxSuspects-1)], i, s)
	}
}

// Audit returns the part of a result's audit that every domain has.
func (f *Findings[C, Answer]) Audit(basis result.Basis) result.Audit {
	return result.Audit{
		Basis: basis, PlayersChecked: f.PlayersChecked, PlayersWrong: f.PlayersWrong,
		Examples: slices.Clone(f.Examples),
	}
}

// ReportAudit returns a variant's audit: the measured one, or the simulated one if measured is nil. It adds a note to r
// if the two disagree, unless faults or a service's real races explain that.
func ReportAudit[C Counters[C], Answer any](
	r *result.Result, f *Feed, v config.Variant, simulated, measured *Findings[C, Answer],
) (result.Audit, C) {
	if measured == nil {
		return simulated.Audit(result.Simulated), simulated.Counters
	}
	s := f.Scenario
	isComplete := measured.PlayersChecked == simulated.PlayersChecked && !f.isKept
	isRepeatable := len(s.Faults) == 0 && (!v.Store.IsService() || s.Traffic.Races == 0)
	if isComplete && isRepeatable && measured.Counters != simulated.Counters {
		r.Notes = append(r.Notes,
			fmt.Sprintf("%s: the store's answers differ from the design's own in simulation, which wrongs %d players.",
				v.Name, simulated.PlayersWrong))
	}
	return measured.Audit(result.Measured), measured.Counters
}
