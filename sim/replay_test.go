package sim_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"grind/scenarios"
	"grind/serve"
	"grind/serve/servetest"
	"grind/service/store"
	"grind/sim"
	"grind/sim/workload"
	"grind/units"
)

func savedEvents(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "events.csv")
	must(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func replay(t *testing.T, s *scenarios.Scenario, until *units.Time) *workload.Replayed {
	t.Helper()
	replayed, err := sim.Replay(t.Context(), s, sim.Options{Scratch: scratch(t)}, until)
	must(t, err)
	return replayed
}

func TestAReplayShowsTheSameOnEveryStore(t *testing.T) {
	for _, test := range []struct{ design, events, wrong string }{
		{"rollup", "../docs/examples/late-win.csv", "Andy has 9 XP on Gnoll Brute and should have 12."},
		{"rollup-safe", "../docs/examples/late-win.csv", ""},
		{"append", "../docs/examples/scores.csv", "Andy is on Neon Run expert/any more than once."},
		{"best-safe", "../docs/examples/scores.csv", ""},
		{"nested", "../docs/examples/actions.csv", ""},
	} {
		url, stop := servetest.Start(t,
			serve.Options{Store: store.Memory, Designs: []string{test.design}, Simulation: true})
		var first *workload.Replayed
		for _, on := range []string{scenarios.Memory, scenarios.Embedded, url} {
			designs := []string{test.design}
			s, err := scenarios.Load(scenarios.DefaultFor(designs),
				scenarios.Overrides{Designs: designs, Store: on, Events: test.events})
			must(t, err)
			replayed := replay(t, s, nil)
			if first == nil {
				first = replayed
			} else if diff := cmp.Diff(first, replayed); diff != "" {
				t.Errorf("%s on %s: %s", test.design, on, diff)
			}
		}
		stop()
		if len(first.Rows) == 0 || (len(first.Mistakes) == 0) != (test.wrong == "") ||
			!strings.Contains(fmt.Sprint(first.Mistakes), test.wrong) {
			t.Errorf("%s: %v", test.design, first.Mistakes)
		}
	}
}

func TestAReplayShowsAMagazineThatIsFull(t *testing.T) {
	events := savedEvents(t, "player,kind,name,image_bytes,occurred_at\n"+
		strings.Repeat("Andy,image,Spring,1000000,2026-01-05T14:00:00Z\n", 17))
	for design, want := range map[string]string{
		"nested": "[{Andy magazine Spring Andy has 16 items in magazine Spring and should have 17: " +
			"its document is full.}]",
		"normalized": "[]",
	} {
		s, err := scenarios.Load("profiles",
			scenarios.Overrides{Designs: []string{design}, Store: scenarios.Memory, Events: events})
		must(t, err)
		if got := fmt.Sprint(replay(t, s, nil).Mistakes); got != want {
			t.Errorf("%s: %s", design, got)
		}
	}
}

func TestAReplayOfADesignOfYourOwn(t *testing.T) {
	events := savedEvents(t, `event_id,player,kind,amount,occurred_at,delivered_at
e1,Zoë,gold,5,2026-01-05T14:00:00Z,
e2,Zoë,gems,2,2026-01-05T15:00:00Z,
e1,Zoë,gold,5,2026-01-05T14:00:00Z,2026-01-07T00:00:00Z
`)
	const (
		right = `{"players":{"Zoë":[{"by":{"kind":"gems"},"value":2},{"by":{"kind":"gold"},"value":5}]},"wrong":[]}`
		wrong = "Zoë's sum of amount for gold is 10 and should be 5."
	)
	on := func(service *ledger, until *units.Time) *workload.Replayed {
		s, err := own(t, service.start(t))
		must(t, err)
		s.Events = events
		return replay(t, s, until)
	}
	everyDelivery := func(_ entry, write int) string { return fmt.Sprint(write) }
	if shown := on(&ledger{}, nil); string(shown.JSON) != right {
		t.Errorf("a sound service shows %s", shown.JSON)
	}
	if shown := on(&ledger{key: everyDelivery}, nil); len(shown.Mistakes) != 1 || shown.Mistakes[0].Message != wrong {
		t.Errorf("a service that counts a redelivery shows %s", shown.JSON)
	}
	var redelivered units.Time
	must(t, redelivered.UnmarshalText([]byte("2026-01-07T00:00:00Z")))
	if shown := on(&ledger{key: everyDelivery}, new(redelivered-1)); string(shown.JSON) != right {
		t.Errorf("before the redelivery it shows %s", shown.JSON)
	}
}
