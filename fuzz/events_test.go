package fuzz

import (
	"bytes"
	"io"
	"slices"
	"testing"

	"grind/scenarios"
	"grind/sim"
	"grind/sim/domains"
	"grind/sim/eventfile"
	"grind/sim/traffic"
	"grind/units"
)

// checkImport reads a text as an event file of a scenario's domain, and reports whether it was accepted.
func checkImport(t *testing.T, s *scenarios.Scenario) bool {
	spool, err := eventfile.Import(t.Context(), s.EventFiles(),
		eventfile.Options{Scratch: t.TempDir(), Format: domains.Of(s).EventFormat(s)})
	if refused(t, err) {
		return false
	}
	defer func() { _ = spool.Close() }()
	deliveries := 0
	for player := range spool.Players() {
		history, err := spool.History(player, units.Forever, nil)
		deliveries += len(history)
		if err != nil || !slices.IsSortedFunc(history, traffic.CompareDeliveries) {
			t.Fatal(history, err)
		}
	}
	if int64(deliveries) != spool.Size() {
		t.Fatal(deliveries, "deliveries of", spool.Size())
	}
	return true
}

// fuzzEvents requires that a file is either refused, or leaves an exact design right and can be written out and read
// again.
func fuzzEvents(f *testing.F, exactDesign string) {
	f.Fuzz(func(t *testing.T, text string) {
		s, err := scenarios.Load(scenarios.DefaultFor([]string{exactDesign}), scenarios.Overrides{
			Designs: []string{exactDesign}, Store: scenarios.Memory, Events: saved(t, text),
		})
		if err != nil {
			t.Fatal(err)
		}
		if !checkImport(t, s) {
			return
		}
		options := sim.Options{Scratch: t.TempDir()}
		if replayed, err := sim.Replay(t.Context(), s, options, nil); err != nil || len(replayed.Mistakes) > 0 {
			t.Fatal(replayed, err)
		}
		for _, format := range []string{"csv", "jsonl"} {
			var written bytes.Buffer
			if err := sim.Generate(t.Context(), s, options, &written, format); err != nil {
				t.Fatal(err)
			}
			again := *s
			again.Events = saved(t, written.String())
			if err := sim.Generate(t.Context(), &again, options, io.Discard, format); err != nil {
				t.Fatalf("%s cannot be read again: %v", written.String(), err)
			}
		}
	})
}

func FuzzEventFile(f *testing.F) {
	addFiles(f, "../docs/examples/late-win.csv")
	f.Add("Export\n\nPlayer;Mini;Amount;Occurred At;Event ID\nZoë;Imp;1.300;25/01/2026 14:00;e1\n")
	f.Add(`{"event_id": "e1", "player": "Bo", "mini": "Imp", "amount": 3, "occurred_at": 1767621600, ` +
		`"delivered_at": "2026-01-05 14:00:01+01:00"}`)
	fuzzEvents(f, "ledger")
}

func FuzzScoreFile(f *testing.F) {
	addFiles(f, "../docs/examples/scores.csv")
	f.Add("player;track;modifiers;score;played_at\nZoë;a/b;{'x', 'y'};1 300;25/01/2026 14:00\n")
	f.Add(`{"id": 7, "player": "Bo", "track": "=t", "modifiers": ["a+b", "c"], "score": 3, "played_at": 1767621600}`)
	fuzzEvents(f, "best-safe")
}

func FuzzProfileFile(f *testing.F) {
	addFiles(f, "../docs/examples/actions.csv")
	f.Add(`{"player": "Bo", "kind": "Image", "name": "NULL", "text": "a\n\"b", "occurred_at": 1767621600}`)
	fuzzEvents(f, "normalized")
}
