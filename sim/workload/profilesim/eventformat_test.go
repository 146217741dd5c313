package profilesim

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/uuid"

	"grind/input"
	"grind/service/profile"
	"grind/sim/eventfile"
	"grind/sim/traffic"
	"grind/sim/workload"
	"grind/units"
)

func importText(t *testing.T, text string) (*Workload, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "actions.csv")
	must(t, os.WriteFile(path, []byte(text), 0o600))
	s := smallScenario(1)
	spool, err := eventfile.Import(t.Context(), []string{path},
		eventfile.Options{Scratch: t.TempDir(), Format: eventFormat(s)})
	if err != nil {
		return nil, err
	}
	t.Cleanup(func() { must(t, spool.Close()) })
	return New(workload.Setup{Scenario: s, Source: spool, Workers: 1})
}

func TestAFileNeedsOnlyTheColumnsThatItUses(t *testing.T) {
	w, err := importText(t, `Player,Kind,Name,Area Steps,Occurred At
Zoë,Change,a.b$,-3,2026-01-05T14:00:00Z
Zoë,IMAGE,Spring,,2026-01-05T15:00:00Z
Zoë,encounter,Vera,0,2026-01-05T16:00:00Z
`)
	must(t, err)
	history, err := w.source.History(0, units.Forever, nil)
	must(t, err)
	var got []string
	for _, a := range w.actions(0, history, nil) {
		got = append(got, fmt.Sprintf("%q %d %v %d", a.Change.Area, a.Change.AreaSteps, a.List, len(a.Item.Data)))
	}
	want := []string{`"a.b$" -3 {  } 0`, `"" 0 {magazine Zoë Spring} 500`, `"" 0 {encounters Zoë Vera} 0`}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestALineThatCannotBePlayedAsWrittenIsRefused(t *testing.T) {
	for line, want := range map[string]string{
		"encouter,Vera,,,":     `did you mean "encounter"`,
		",Vera,,,":             "is not a kind of event",
		"encounter,,,,":        "an encounter needs a name",
		"image,Spring,5,,":     "an image cannot change a counter",
		"change,,,2,":          "area_steps needs a name",
		"change,,,,100":        "its kind is change and not image",
		"image,Spring,,,9e9":   "is not from 0 to 1048576",
		"change,,2000000000,,": "is not from -1000000000 to 1000000000",
	} {
		_, err := importText(t,
			"player,kind,name,battery,area_steps,image_bytes,occurred_at\nBo,"+line+",2026-01-05T14:00:00Z\n")
		if !input.IsBad(err) || !strings.Contains(err.Error(), "actions.csv:2: ") ||
			!strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", line, err)
		}
	}
}

// Read costs would be far too low if players looked at each other's names.
func TestPlayersOfAFileReadTheirOwnLists(t *testing.T) {
	text := "player,kind,name,occurred_at\n"
	for player := range 50 {
		text += strings.Repeat(fmt.Sprintf("p%02d,encounter,friend of p%02d,2026-01-05T14:00:00Z\n", player, player), 3)
	}
	w, err := importText(t, text)
	must(t, err)
	event := &traffic.Event{ID: uuid.Max}
	if list := w.source.Visited(profile.Encounters, "p17", event); list.Name != "friend of p17" {
		t.Errorf("p17 reads %v", list)
	}
	must(t, w.Simulate(t.Context(), ignoreProgress))
	normalized := report(t, w).Variants[1]
	figures := normalized.Ages[0].Profiles
	if figures.Encounters.RowsPerRead != 3 || figures.Magazine.RowsPerRead != 0 || normalized.Audit.PlayersWrong > 0 {
		t.Errorf("%+v, %+v", figures.Encounters, figures.Magazine)
	}
}
