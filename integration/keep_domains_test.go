//go:build databases

package integration

import (
	"bufio"
	"compress/gzip"
	"context"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"grind/docker"
	"grind/reports/result"
	"grind/scenarios"
	"grind/service/store"
	"grind/sim"
	"grind/units"
)

// dropAfterwards removes what a test has kept on a shared cluster.
func dropAfterwards(t *testing.T, cluster *docker.Cluster, dataset string) {
	for _, name := range namespaces(t, cluster) {
		if !strings.HasPrefix(name, dataset) {
			continue
		}
		if cluster.URL().Scheme == "cql" {
			session := bareCQL(t, cluster, "", 0)
			t.Cleanup(func() { must(t, session.Query("DROP KEYSPACE "+name).Exec()) })
		} else {
			database := bareMongo(t, cluster).Database(name)
			t.Cleanup(func() { must(t, database.Drop(context.Background())) })
		}
	}
}

// emptyTables deletes every row of a namespace but its manifest.
func emptyTables(t *testing.T, cluster *docker.Cluster, namespace string) {
	if cluster.URL().Scheme == "cql" {
		session := bareCQL(t, cluster, namespace, 0)
		tables := session.Query("SELECT table_name FROM system_schema.tables WHERE keyspace_name = ?", namespace).Iter()
		for table := ""; tables.Scan(&table); {
			if table != "manifest" {
				must(t, session.Query("TRUNCATE "+table).Exec())
			}
		}
		must(t, tables.Close())
		return
	}
	database := bareMongo(t, cluster).Database(namespace)
	collections, err := database.ListCollectionNames(t.Context(), bson.M{"name": bson.M{"$ne": "manifest"}})
	must(t, err)
	for _, collection := range collections {
		_, err := database.Collection(collection).DeleteMany(t.Context(), bson.D{})
		must(t, err)
	}
}

// keepAndReuse holds each run on one dataset to what a fresh load finds. The scenario's first variant must be sound.
func keepAndReuse(t *testing.T, cluster *docker.Cluster, scenario func() *scenarios.Scenario) (dataset string) {
	fresh := run(t, scenario(), sim.Options{})
	var last *result.Result
	for again := range 3 {
		r := run(t, scenario(), sim.Options{Keep: again == 0, Reuse: dataset})
		if again == 0 {
			dataset = r.Dataset.Name
			dropAfterwards(t, cluster, dataset)
		}
		for i, v := range r.Variants {
			want := fresh.Variants[i]
			if (v.Audit.PlayersWrong > 0) != (want.Audit.PlayersWrong > 0) ||
				v.Audit.PlayersChecked != want.Audit.PlayersChecked {
				t.Errorf("run %d: %s has %+v, and after a fresh load %+v", again, v.Name, v.Audit, want.Audit)
			}
			if v.Write.Count != want.Write.Count || v.Read.Count != want.Read.Count || v.Read.RowsPerRead == nil ||
				v.Storage == nil || v.Cost == nil {
				t.Errorf("run %d: %s was timed with %+v and %+v", again, v.Name, v.Read, v.Write)
			}
			if last != nil && v.Loaded.Entries < last.Variants[i].Loaded.Entries+v.Write.Count/2 ||
				v.Loaded.Entries > r.Traffic.Entries {
				t.Errorf("run %d: %s has %d entries, so its writes were not new", again, v.Name, v.Loaded.Entries)
			}
		}
		if slices.ContainsFunc(r.Notes, func(note string) bool { return strings.Contains(note, "differ") }) {
			t.Errorf("run %d: %q", again, r.Notes)
		}
		last = r
	}

	greedy := scenario()
	greedy.Measure.Duration = units.Minute
	refused(t, greedy, dataset, "deliveries that no run has written")
	return dataset
}

func wantDamageFound(t *testing.T, cluster *docker.Cluster, s *scenarios.Scenario, dataset string) {
	emptyTables(t, cluster, dataset+"_1_1")
	r, err := sim.Run(t.Context(), s, sim.Options{Reuse: dataset})
	must(t, err)
	if audit := r.Variants[0].Audit; audit.PlayersWrong < audit.PlayersChecked/2 {
		t.Errorf("with its tables emptied, %s has %+v", r.Variants[0].Name, audit)
	}
}

func TestLeaderboardsAreKeptAndReused(t *testing.T) {
	onLastStore(t, func(t *testing.T, name store.Address) {
		cluster := sharedCluster(t, name)
		scenario := func() *scenarios.Scenario {
			return small(t, "leaderboards", 150, 1, scenarios.Overrides{
				Store: urlOf(cluster), Designs: []string{"best-safe"}, Rate: new(units.Count(200)),
			})
		}
		dataset := keepAndReuse(t, cluster, scenario)
		other := scenario()
		other.Leaderboards.Tracks++
		refused(t, other, dataset, "another leaderboards setting")
		wantDamageFound(t, cluster, scenario(), dataset)
	})
}

func TestProfilesAreKeptAndReused(t *testing.T) {
	cluster := sharedCluster(t, store.Mongo)
	scenario := func() *scenarios.Scenario {
		return small(t, "profiles", 100, 1, scenarios.Overrides{
			Store: urlOf(cluster), Designs: []string{"nested", "normalized"}, Rate: new(units.Count(200)),
		})
	}
	wantDamageFound(t, cluster, scenario(), keepAndReuse(t, cluster, scenario))
}

func TestOwnDesignsAreKeptAndReused(t *testing.T) {
	cluster := sharedCluster(t, store.Mongo)
	scenario := func(designs ...string) func() *scenarios.Scenario {
		return func() *scenarios.Scenario {
			return small(t, "testdata/keep-own.yaml", 60, 2, scenarios.Overrides{
				Store: urlOf(cluster), Designs: designs, Rate: new(units.Count(200)),
			})
		}
	}
	both := scenario("with-grace", "midnight")
	dataset := keepAndReuse(t, cluster, both)
	other := both()
	other.Expect.By = []string{"mini"}
	refused(t, other, dataset, "another expect setting")
	wantDamageFound(t, cluster, both(), dataset)

	// This design cannot be audited while a player is held back, so it uses up its players, and is not blamed.
	kept, err := sim.Run(t.Context(), scenario("nightly")(), sim.Options{Keep: true})
	must(t, err)
	dropAfterwards(t, cluster, kept.Dataset.Name)
	if audit := kept.Variants[0].Audit; audit.PlayersWrong > 0 || audit.PlayersChecked != 60 {
		t.Errorf("a design that is right once its job has run has %+v", audit)
	}
}

// restore plays the statements that make a dataset as release 0.4.0 left it. A line for MongoDB begins with a database.
func restore(t *testing.T, cluster *docker.Cluster, dataset string) {
	file, err := os.Open("testdata/kept-0.4.0/" + cluster.URL().Scheme + ".txt.gz")
	must(t, err)
	defer file.Close()
	text, err := gzip.NewReader(file)
	must(t, err)
	var send func(line string) error
	if cluster.URL().Scheme == "cql" {
		session := bareCQL(t, cluster, "", 0)
		send = func(line string) error { return session.Query(line).Exec() }
	} else {
		client := bareMongo(t, cluster)
		send = func(line string) error {
			database, written, _ := strings.Cut(line, " ")
			var command bson.D
			must(t, bson.UnmarshalExtJSON([]byte(written), true, &command))
			return client.Database(database).RunCommand(t.Context(), command).Err()
		}
	}
	lines := bufio.NewScanner(text)
	lines.Buffer(nil, 1<<20)
	for lines.Scan() {
		must(t, send(strings.ReplaceAll(lines.Text(), "DATASET", dataset)))
	}
	must(t, lines.Err())
}

func TestADatasetThatAnEarlierReleaseKeptIsStillReused(t *testing.T) {
	onSharedAtOnce(t, func(t *testing.T, name store.Address) {
		cluster := sharedCluster(t, name)
		dataset := store.NewName(time.Now())
		restore(t, cluster, dataset)
		dropAfterwards(t, cluster, dataset)
		for range 2 {
			s, err := scenarios.Load("testdata/kept-0.4.0/scenario.yaml", scenarios.Overrides{Store: urlOf(cluster)})
			must(t, err)
			r, err := sim.Run(t.Context(), s, sim.Options{Reuse: dataset})
			must(t, err)
			// Release 0.4.0 found the same: only rollup is wrong, by 6 XP for one player.
			for i, lost := range []int64{0, 6, 0} {
				if v := r.Variants[i]; v.Audit.PlayersChecked != 16 || v.Audit.PlayersWrong != min(lost, 1) ||
					v.Audit.XPLost != lost || v.Write.Count == 0 {
					t.Errorf("%s made %d writes, and has %+v", v.Name, v.Write.Count, v.Audit)
				}
			}
		}
	})
}
