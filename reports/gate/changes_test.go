package gate_test

import (
	"strings"
	"testing"

	"grind/reports"
	"grind/reports/gate/gatetest"
	"grind/sim"
	"grind/sim/progress"
)

// The tables in this file and in integration/gate_test.go are changes that somebody might make, each really run
// before and after. The default gate must fail every one that is plainly worse, and pass every one that is harmless.

func figures(metrics ...string) []string { return metrics }

func TestChangesToXPInMemory(t *testing.T) {
	gatetest.Table{
		Scenario: "store: memory\ntraffic: {players: 100, weeks: 6, delivery: {late: 20%, max: 3d, duplicates: 1%}}",
		Changes: []gatetest.Change{
			{
				Name: "write-through", Before: "design: rollup-safe", After: "design: write-through",
				Fails: figures("cost.total", "write.rows_read_per_write"),
			},
			{
				Name: "no-rollup", Before: "design: rollup-safe", After: "design: ledger",
				Fails: figures("read.rows_per_read"),
			},
			{
				Name: "no-repair", Before: "design: rollup-safe", After: "design: rollup",
				Fails: figures("audit.players_wrong"),
			},
			{
				Name: "counts-repeats", Before: "design: ledger", After: "design: counter",
				Fails: figures("audit.xp_extra"),
			},
			{
				Name: "shorter-grace", Before: "design: rollup-grace, grace: 1h",
				After: "design: rollup-grace, grace: 1m",
				Fails: figures("audit.xp_lost"), Passes: figures("audit.players_wrong", "read.rows_per_read"),
			},
			{
				Name: "hourly-job", Before: "design: rollup-safe", After: "design: rollup-safe, period: 1h",
				Fails: figures("job.rows_written", "job.round_trips"), Passes: figures("audit.players_wrong"),
			},

			{Name: "untouched", Before: "design: rollup-safe"},
			{Name: "as-wrong-as-before", Before: "design: rollup"},
			{Name: "default-spelt-out", Before: "design: rollup-safe", After: "design: rollup-safe, period: 24h"},
			{Name: "same-by-another-name", Before: "design: rollup", After: "design: rollup-grace, grace: 0s"},
		},
	}.Check(t)
}

func TestChangesToXPOnTheEmbeddedStore(t *testing.T) {
	gatetest.Table{
		Scenario: "traffic: {players: 150, weeks: 4}\nmeasure: {ages: [], duration: 50ms}",
		Changes: []gatetest.Change{
			{
				Name: "keeps-every-grant", Before: "design: counter", After: "design: ledger",
				Fails: figures("storage.disk_bytes", "storage.rows"),
			},

			{Name: "untouched", Before: "design: rollup-safe"},
			{Name: "moved-to-memory", Before: "design: ledger", After: "design: ledger, store: memory"},
			{Name: "moved-from-memory", Before: "design: ledger, store: memory", After: "design: ledger"},
		},
	}.Check(t)
}

const boardTraffic = "traffic: {players: 300, weeks: 1, per_week: 6, races: 10%}\nleaderboards: {tracks: 4, modes: " +
	"3, replays: 60%}\n"

func TestChangesToLeaderboards(t *testing.T) {
	gatetest.Table{
		Scenario: boardTraffic + "measure: {duration: 50ms}",
		Changes: []gatetest.Change{
			{
				Name: "every-score-a-row", Before: "design: best-safe", After: "design: append",
				Fails: figures("audit.duplicates"),
			},
			{
				Name: "unsafe-replace", Before: "design: best-safe", After: "design: replace",
				Fails: figures("audit.ghosts"),
			},
			{
				Name: "one-partition-a-track", Before: "design: best-safe", After: "design: by-track",
				Fails:  figures("leaderboards.largest_partition.rows", "leaderboards.top.rows_per_read"),
				Passes: figures("audit.players_wrong"),
			},

			{Name: "untouched", Before: "design: best-safe"},
		},
	}.Check(t)
}

const profileTraffic = "traffic: {players: 100, weeks: 2, per_week: 20}\n"

func TestChangesToProfiles(t *testing.T) {
	gatetest.Table{
		Scenario: profileTraffic + "measure: {ages: [], duration: 50ms}",
		Changes: []gatetest.Change{
			{
				Name: "one-growing-document", Before: "design: normalized", After: "design: nested",
				Fails: figures("profiles.largest_document.bytes"),
			},
			{
				Name: "a-record-each", Before: "design: nested", After: "design: normalized",
				Fails: figures("read.rows_per_read", "storage.rows"),
			},

			{Name: "untouched", Before: "design: nested"},
		},
	}.Check(t)
}

// A run that times more holds more deliveries back, so its store is in another state when it is sized.
func TestAnotherPaceIsHarmless(t *testing.T) {
	for design, traffic := range map[string]string{
		"rollup-safe": "traffic: {players: 200, weeks: 1}\n", "best-safe": boardTraffic, "normalized": profileTraffic,
	} {
		gatetest.Table{
			Scenario:      traffic + "measure: {ages: [], rate: 8000, duration: 100ms}",
			ScenarioAfter: traffic + "measure: {ages: [], rate: 200, duration: 50ms}",
			Changes:       []gatetest.Change{{Name: design, Before: "design: " + design}},
		}.Check(t)
	}
}

func TestChangesToAService(t *testing.T) {
	service, url := startWallet(t)
	sound := walletSteps("sound")
	_, after := gatetest.Table{
		Scenario: walletScenario(url),
		Options:  sim.Options{Progress: progress.Reporter{Out: service}},
		Changes: []gatetest.Change{
			// These three fail only at the first age.
			{
				Name: "wrong-under-load", Before: sound, After: walletSteps("wrong-under-load"),
				Fails: figures("read.wrong_answers"), Passes: figures("audit.players_wrong", "read.errors"),
			},
			{
				Name: "failing-reads", Before: sound, After: walletSteps("failing-reads"),
				Fails: figures("read.errors"), Passes: figures("audit.players_wrong"),
			},
			{
				Name: "failing-writes", Before: sound, After: walletSteps("failing-writes"),
				Fails: figures("write.errors"), Passes: figures("audit.players_wrong"),
			},
			{
				Name: "flaky", Before: sound, After: walletSteps("flaky"), Fails: figures("loaded.retries"),
				Passes: figures("audit.players_wrong"),
			},
			{
				Name: "counts-repeats", Before: sound, After: walletSteps("counts-repeats"),
				Fails: figures("audit.extra"),
			},
			{
				Name: "loses-thrice-as-much", Before: walletSteps("keeps-nine-tenths"),
				After: walletSteps("keeps-seven-tenths"),
				Fails: figures("audit.lost"), Passes: figures("audit.players_wrong"),
			},
			{Name: "padded", Before: sound, After: walletSteps("padded"), Fails: figures("read.bytes_per_read")},
			{
				Name: "writes-twice", Before: sound,
				After: strings.Replace(strings.Replace(sound, "write: [", "write: [&post ", 1), "}}],", "}}, *post],",
					1),
				Fails: figures("write.round_trips_per_write"),
			},

			{Name: "slower", Before: sound, After: walletSteps("slow")},
			{Name: "mended", Before: walletSteps("counts-repeats"), After: sound},
			{Name: "sums-for-the-client", Before: walletSteps("every-row"), After: sound},
			{Name: "as-broken-as-before", Before: walletSteps("failing-reads")},
		},
	}.Check(t)

	// All the variants that fail are left out of the praise, and named.
	after.Variants = after.Variants[:2]
	if finding := reports.Finding(after); strings.Contains(finding, "nobody") ||
		!strings.Contains(finding, "failing-reads fails") {
		t.Error(finding)
	}
}
