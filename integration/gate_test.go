//go:build databases

package integration

import (
	"flag"
	"fmt"
	"math"
	"strings"
	"testing"

	"grind/reports"
	"grind/reports/gate/gatetest"
	"grind/reports/plan"
	"grind/service/store"
	"grind/sim"
)

// These tables go with those of reports/gate/changes_test.go.

func metrics(names ...string) []string { return names }

func sharing(t testing.TB, name store.Address) sim.Options {
	return sim.Options{Cluster: sharedCluster(t, name)}
}

func TestTheBuiltInsPassTheBaselinesOfEarlierReleases(t *testing.T) {
	onEachStore(t, func(t *testing.T, name store.Address) {
		tested := gatetest.PassesBaselines(t, "../reports/gate/testdata", string(name), sharing(t, name))
		if len(tested) == 0 && name != store.Scylla {
			t.Error("there is no baseline")
		}
	})
}

const walletTraffic = `
traffic:
  players: 30
  weeks: 1
  per_week: 10
  races: 3%
  fields: {currency: {one_of: [gold, gems]}, amount: {int: [-50, 200]}}
  delivery: {late: 1%, max: 1d, duplicates: 1%}
expect: {sum: amount, by: [currency]}
measure: {duration: 100ms, rate: 200}
`

func replaced(text string, oldAndNew ...string) string {
	return strings.NewReplacer(oldAndNew...).Replace(text)
}

const (
	playerIndex = `{createIndexes: tx, indexes: [{key: {player: 1}, name: by_player}]}`
	findRead    = `{find: tx, filter: {player: ":player"}}`
	sumRead     = `{aggregate: tx, pipeline: [{$match: {player: ":player"}}, {$group: {_id: $currency, ` +
		`amount: {$sum: $amount}}}], columns: {currency: _id}}`
	mongoLedger = `schema: [` + playerIndex + `], read: [` + findRead + `],
		write: [{insert: tx, documents: [{_id: ":event_id", player: ":player", currency: ":currency", ` +
		`amount: ":amount"}]}]`

	eventIndex   = `, {createIndexes: tx, indexes: [{key: {event: 1}, name: by_event}]}`
	mongoUpserts = `schema: [` + playerIndex + eventIndex + `], read: [` + findRead + `],
		write: [{update: tx, updates: [{q: {event: ":event_id"}, u: {$set: {player: ":player", ` +
		`currency: ":currency", amount: ":amount"}}, upsert: true}]}]`

	// The job keeps a report that nobody reads, from an archive.
	archiveIndex = `, {createIndexes: archive, indexes: [{key: {player: 1}, name: by_player}]}`
	mongoReports = `schema: [` + playerIndex + archiveIndex + `], read: [` + findRead + `],
		write: [{insert: tx, documents: [{_id: ":event_id", player: ":player", currency: ":currency", ` +
		`amount: ":amount"}]},
			{insert: archive, documents: [{_id: ":event_id", player: ":player"}]}],
		job: [{aggregate: archive, pipeline: [{$match: {player: ":player"}}, {$group: {_id: $player, ` +
		`n: {$sum: 1}}}, {$merge: reports}]}]`
)

func TestChangesOnMongoDB(t *testing.T) {
	summing := replaced(mongoLedger, findRead, sumRead)
	lookup := `{$lookup: {from: tx, localField: player, foreignField: player, as: all, ` +
		`pipeline: [{$project: {amount: 1}}]}}, {$match: {all: {$ne: []}}}, `
	_, after := gatetest.Table{
		Scenario: "store: mongo" + walletTraffic,
		Options:  sharing(t, store.Mongo),
		Changes: []gatetest.Change{
			{
				Name: "upserts-lose-their-index", Before: mongoUpserts, After: replaced(mongoUpserts, eventIndex, ""),
				Fails:  metrics("examined.rows_per_write", "check.scans", "cost.examined.total"),
				Passes: metrics("cost.total"),
			},
			{
				Name: "reads-lose-their-index", Before: summing, After: replaced(summing, playerIndex, ""),
				Fails:  metrics("read.documents_examined_per_read", "check.full_scans"),
				Passes: metrics("read.rows_per_read"),
			},
			{
				Name: "the-job-loses-its-index", Before: mongoReports, After: replaced(mongoReports, archiveIndex, ""),
				Fails: metrics("examined.rows_per_job_visit"), Passes: metrics("job.rows_read"),
			},
			{
				Name: "a-needless-join", Before: summing, After: replaced(summing, "{$group:", lookup+"{$group:"),
				Fails:  metrics("read.documents_examined_per_read"),
				Passes: metrics("read.rows_per_read", "check.scans"),
			},

			{Name: "untouched", Before: mongoReports},
			{Name: "renamed", Before: mongoUpserts, After: replaced(mongoUpserts, "tx", "entries", "by_", "for_")},
			{Name: "summed-on-the-server", Before: mongoLedger, After: summing},
			{Name: "index-added", Before: replaced(mongoLedger, playerIndex, ""), After: mongoLedger},
		},
	}.Check(t)
	for _, v := range after.Variants { // so examining a write has not made it
		if v.Audit.PlayersWrong > 0 || v.Examined.PerWrite == nil {
			t.Errorf("%s has %d players wrong: %q", v.Name, v.Audit.PlayersWrong, after.Notes)
		}
	}
}

func TestChangesToABuiltInOnMongoDB(t *testing.T) {
	const moreIndexes = `, indexes: [{collection: ledger, keys: [mini, event_id]}, {collection: ledger, ` +
		`keys: [amount, event_id]}]`
	gatetest.Table{
		Scenario: "store: mongo\ntraffic: {players: 100, weeks: 1}\nmeasure: {duration: 100ms, rate: 200}",
		Options:  sharing(t, store.Mongo),
		Changes: []gatetest.Change{
			{
				Name: "uncompressed", Before: "design: ledger", After: "design: ledger, compression: none",
				Fails: metrics("storage.disk_bytes"),
			},
			{
				Name: "needless-indexes", Before: "design: ledger", After: "design: ledger" + moreIndexes,
				Fails: metrics("storage.disk_bytes"),
			},

			{
				Name: "another-write-concern", Before: "design: rollup-safe",
				After: `design: rollup-safe, write_concern: "1"`,
			},
		},
	}.Check(t)
}

const (
	playerKey = "PRIMARY KEY (player, at, id)"
	byPlayer  = "WHERE player = :player"
	cqlLedger = `schema: ["CREATE TABLE tx (player text, at timestamp, id uuid, currency text, amount bigint, ` +
		playerKey + `)"],
		write: ["INSERT INTO tx (player, at, id, currency, amount) VALUES (:player, :occurred_at, :event_id, ` +
		`:currency, :amount)"],
		read: ["SELECT currency, amount FROM tx ` + byPlayer + `"]`
)

func TestChangesOnCassandra(t *testing.T) {
	name := stores()[0]
	looksFirst := replaced(cqlLedger, `write: [`,
		`write: ["SELECT count(*) FROM tx `+byPlayer+` AND at = :occurred_at", `)
	_, after := gatetest.Table{
		Scenario: "store: " + string(name) + walletTraffic,
		Options:  sharing(t, name),
		Changes: []gatetest.Change{
			{
				Name: "full-scan", Before: cqlLedger,
				After: replaced(cqlLedger, playerKey, "PRIMARY KEY ((id), player)", byPlayer,
					byPlayer+" ALLOW FILTERING"),
				Fails:  metrics("check.scans", "check.full_scans"),
				Passes: metrics("read.rows_per_read"),
			},
			{
				Name: "filter-on-a-value", Before: cqlLedger,
				After:  replaced(cqlLedger, playerKey, "PRIMARY KEY (id)", byPlayer, byPlayer+" ALLOW FILTERING"),
				Fails:  metrics("check.full_scans", "examined.rows_per_read"),
				Passes: metrics("read.rows_per_read"),
			},
			{
				Name: "two-partitions", Before: cqlLedger,
				After: replaced(cqlLedger, playerKey, "PRIMARY KEY ((currency), player, at, id)", byPlayer,
					byPlayer+" AND currency IN ('gold', 'gems')"),
				Fails:  metrics("check.largest_partition_rows", "check.hottest_share"),
				Passes: metrics("read.rows_per_read"),
			},
			{
				Name: "a-write-counts-the-history", Before: looksFirst,
				After: replaced(looksFirst, " AND at = :occurred_at", ""),
				Fails: metrics("examined.rows_per_write"), Passes: metrics("write.rows_read_per_write"),
			},

			{
				Name: "renamed-and-reversed", Before: cqlLedger,
				After: replaced(cqlLedger, " tx ", " moves ", "id))",
					"id)) WITH CLUSTERING ORDER BY (at DESC, id ASC)"),
			},
			{Name: "another-consistency", Before: cqlLedger, After: cqlLedger + ", consistency: ONE"},
		},
	}.Check(t)
	for _, v := range after.Variants { // so examining a write has not made it
		if v.Audit.PlayersWrong > 0 {
			t.Errorf("%s has %d players wrong", v.Name, v.Audit.PlayersWrong)
		}
	}
}

func TestASumOnTheServerCostsWhatItExamines(t *testing.T) {
	scenario := "store: mongo" + replaced(walletTraffic, "weeks: 1", "weeks: 3\n  joining: 60%\n  leaving: 50%",
		"players: 30", "players: 60", "rate: 200", "rate: 2000, ages: [1]") +
		fmt.Sprintf("variants: [{name: ledger, %s}, {name: server-sum, %s}]", mongoLedger,
			replaced(mongoLedger, findRead, sumRead))
	r := gatetest.Run(t, gatetest.Load(t, scenario), sharing(t, store.Mongo))
	ledger, sum := r.Variants[0], r.Variants[1]
	if ledger.Cost.Total < 3*sum.Cost.Total || ledger.Cost.Examined.Total != sum.Cost.Examined.Total {
		t.Errorf("the costs are %+v and %+v; examined, %+v and %+v", ledger.Cost, sum.Cost, ledger.Cost.Examined,
			sum.Cost.Examined)
	}
	if finding := reports.Finding(r); strings.Contains(finding, "fewer") || !strings.Contains(finding, "examines") {
		t.Error(finding)
	}

	in := plan.Defaults()
	in.Players = 1e6
	p, err := plan.New(r, in)
	must(t, err)
	growth := func(d plan.Design) float64 { return d.Months[11].Cores.Mid / d.Months[0].Cores.Mid }
	if grown := growth(p.Designs[1]); grown < 1.5 {
		t.Errorf("in a year the sum needs %g times the cores, and the ledger %g", grown, growth(p.Designs[0]))
	}
	if math.Abs(p.Inputs.Entries/10-1) > 0.25 || strings.HasPrefix(p.Sources.Entries, "--") {
		t.Errorf("the plan takes %g entries a week from %s", p.Inputs.Entries, p.Sources.Entries)
	}
}

func TestAGuardDoesNotChangeWhichDocumentGrows(t *testing.T) {
	scenario := "store: mongo" + walletTraffic + "variants:\n"
	for i, filter := range []string{
		`{_id: ":player"}`,
		`{_id: ":player", seen: {$ne: ":event_id"}}`,
		`{_id: ":player", seen: {$ne: ":event_id"}, $expr: {$gte: [{$add: [$amount, ":amount"]}, 0]}}`,
		`{$and: [{player: {$eq: ":player"}}, {amount: {$gte: ":amount"}}], last: {$lte: ":occurred_at"}}`,
	} {
		scenario += fmt.Sprintf(`  - {name: v%d, read: [{find: w, filter: {_id: ":player"}}], `+
			`write: [{update: w, updates: [{q: %s, `+
			`u: {$set: {currency: gold}, $inc: {amount: ":amount"}, $push: {seen: ":event_id"}}}]}]}`+"\n", i, filter)
	}
	checked, err := sim.Check(t.Context(), gatetest.Load(t, scenario), sharing(t, store.Mongo))
	must(t, err)
	sizes := map[string]int{}
	for _, found := range checked.Reviews {
		for _, warning := range found.Warnings {
			if _, size, isGrowth := strings.Cut(warning, "the largest document"); isGrowth {
				sizes[size]++
			}
		}
	}
	for size, variants := range sizes {
		if variants != len(checked.Reviews) {
			t.Errorf("only under %d variants, the largest document%s", variants, size)
		}
	}
	if len(sizes) == 0 {
		t.Error("check finds no growth")
	}
}

var gateRuns = flag.Int("gate-runs", 0, "how many runs of each scenario BenchmarkSameCode gates")

// BenchmarkSameCode is like that of reports/gate, on servers.
func BenchmarkSameCode(b *testing.B) {
	if *gateRuns == 0 {
		b.Skip("give -gate-runs")
	}
	const xp = "traffic: {players: 100, weeks: 2}\nmeasure: {ages: [], duration: 50ms, rate: 400}\nvariants: " +
		"[{design: rollup-safe}]"
	const boards = "traffic: {players: 300, weeks: 2, per_week: 4, races: 5%}\nleaderboards: {tracks: 4, modes: 3}\n" +
		"measure: {ages: [], duration: 50ms, rate: 400}\nvariants: [{design: best-safe}]"
	for _, name := range stores() {
		own := cqlLedger
		if name == store.Mongo {
			own = mongoReports
		}
		for _, c := range [][2]string{
			{"own", walletTraffic + "variants: [{name: own, " + own + "}]"}, {"xp", xp}, {"leaderboards", boards},
		} {
			b.Run(string(name)+"/"+c[0], func(b *testing.B) {
				gatetest.Repeat(b, "store: "+string(name)+"\n"+c[1], *gateRuns, sharing(b, name))
			})
		}
	}
}
