package sim_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"grind/reports/result"
	"grind/scenarios"
	"grind/sim"
)

// fromItsFile returns the same scenario, playing the file that it generates.
func fromItsFile(t *testing.T, s *scenarios.Scenario, format string) *scenarios.Scenario {
	t.Helper()
	file, err := os.Create(filepath.Join(t.TempDir(), "events"))
	must(t, err)
	must(t, sim.Generate(t.Context(), s, sim.Options{}, file, format))
	must(t, file.Close())
	imported := *s
	imported.Events = file.Name()
	return &imported
}

// countsOf is all of a run that the traffic alone decides.
func countsOf(t *testing.T, s *scenarios.Scenario) string {
	t.Helper()
	r, err := sim.Run(t.Context(), s, sim.Options{Scratch: scratch(t)})
	must(t, err)
	counts := asJSON(r.Traffic)
	for _, v := range r.Variants {
		if v.Audit.PlayersChecked == 0 {
			t.Fatalf("%s checked nobody", v.Name)
		}
		if v.Audit.BoardAudit != nil {
			v.Audit.BoardsChecked = 0 // a file has no empty boards
		}
		counts += "\n" + asJSON(v.Name, v.Audit, v.Cost, v.Job, v.Loaded.Entries)
		for _, age := range v.Ages {
			counts += "\n" + asJSON(rowCounts(age))
		}
	}
	return counts
}

func rowCounts(age result.Age) []any {
	counts := []any{
		age.Read.RowsPerRead, age.Read.BytesPerRead, age.Write.RowsWrittenPerWrite, age.Write.BytesPerWrite,
	}
	if boards := age.Leaderboards; boards != nil {
		counts = append(counts, boards.Top, boards.Rank, boards.Around, boards.Plays, boards.LargestPartition)
	}
	if p := age.Profiles; p != nil {
		counts = append(counts, p.Profile, p.Encounters, p.Magazine, p.LargestDocument)
	}
	return counts
}

func TestAGeneratedFileGivesTheResultsOfItsTraffic(t *testing.T) {
	for _, name := range []string{"xp-designs", "leaderboards", "profiles"} {
		for seed, on := range []string{scenarios.Memory, scenarios.Memory, scenarios.Embedded} {
			t.Run(fmt.Sprint(name, "/", seed), func(t *testing.T) {
				s := builtin(t, name, on, 12, 2)
				s.Seed = uint64(seed + 1)
				s.Traffic.Delivery.Duplicates = 0.05
				s.Traffic.Races = 0.05
				s.Traffic.PerWeek = 40 // a player with no events would not be in the file
				s.Measure.Duration = 10
				formats := []string{"csv", "jsonl"}
				if on == scenarios.Embedded { // which takes far longer
					formats = formats[:1]
					s.Variants = s.Variants[len(s.Variants)-1:]
					s.Thresholds = nil
				}
				want := countsOf(t, s)
				for _, format := range formats {
					if got := countsOf(t, fromItsFile(t, s, format)); got != want {
						t.Errorf("%s: %s", format, cmp.Diff(want, got))
					}
				}
			})
		}
	}
}

func TestAGeneratedFileGivesTheResultsOfADesignOfYourOwn(t *testing.T) {
	// It counts a redelivery twice, so there is something to find.
	service := &ledger{key: func(_ entry, write int) string { return fmt.Sprint(write) }}
	url := service.start(t)
	for seed, format := range []string{"csv", "jsonl", "csv"} {
		s, err := own(t, url, "players: 40", "players: 6", "duplicates: 1%", "duplicates: 5%", "100ms", "10ms",
			"fields: {", "fields: {photo: {bytes: [1, 90]}, note: {text: 20}, price: {float: [0, 9]}, ",
			"json: {", `json: {photo: ":photo", note: ":note", price: ":price", `)
		must(t, err)
		s.Seed = uint64(seed + 1)
		var counts []string
		for _, played := range []*scenarios.Scenario{s, fromItsFile(t, s, format)} {
			r, err := sim.Run(t.Context(), played, sim.Options{Scratch: scratch(t)})
			must(t, err)
			v := r.Variants[0]
			v.Audit.Examples[0].EventID = "" // each run sends a service ids of its own
			counts = append(counts, asJSON(r.Traffic, v.Audit, v.Write.RowsWrittenPerWrite, v.Write.BytesPerWrite))
		}
		if diff := cmp.Diff(counts[0], counts[1]); diff != "" {
			t.Errorf("seed %d, %s: %s", s.Seed, format, diff)
		}
	}
}
