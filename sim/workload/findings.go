package workload

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"grind/reports/result"
	"grind/scenarios/config"
)

// Findings is what any audit counts, with one example for each cause.
type Findings struct {
	PlayersChecked, PlayersWrong int64
	examples                     []result.Example
}

// Keep holds on to the example of each cause that sorts first, so that it is the same whichever worker finds it.
func (f *Findings) Keep(e result.Example) {
	i, found := slices.BinarySearchFunc(f.examples, e.Cause, func(kept result.Example, cause result.Cause) int {
		return cmp.Compare(kept.Cause, cause)
	})
	if !found {
		f.examples = slices.Insert(f.examples, i, e)
	} else if kept := &f.examples[i]; cmp.Or(strings.Compare(e.Player, kept.Player),
		strings.Compare(e.Subject, kept.Subject), cmp.Compare(e.Actual, kept.Actual)) < 0 {
		*kept = e
	}
}

// Audit returns them as a result has them.
func (f *Findings) Audit(basis result.Basis) result.Audit {
	return result.Audit{
		Basis: basis, PlayersChecked: f.PlayersChecked, PlayersWrong: f.PlayersWrong,
		Examples: slices.Clone(f.examples),
	}
}

// NoteDisagreement says that a store's whole audit is not the simulation's, unless faults or a service's real races
// explain that.
func (f *Feed) NoteDisagreement(r *result.Result, v config.Variant, found, simulated *Findings) {
	if found.PlayersChecked == simulated.PlayersChecked && len(f.Scenario.Faults) == 0 &&
		(!v.Store.IsService() || f.Scenario.Traffic.Races == 0) {
		r.Notes = append(r.Notes,
			fmt.Sprintf("%s: the store's answers differ from the design's own in simulation, which wrongs %d players.",
				v.Name, simulated.PlayersWrong))
	}
}
