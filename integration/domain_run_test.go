//go:build databases

package integration

import (
	"cmp"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"grind/input"
	"grind/reports/result"
	"grind/scenarios"
	"grind/scenarios/config"
	"grind/serve"
	"grind/serve/servetest"
	"grind/service/api"
	"grind/service/leaderboard"
	"grind/service/store"
	"grind/service/store/storetest"
	"grind/sim"
	"grind/units"
)

func TestLeaderboardsOnAServer(t *testing.T) {
	onSharedAtOnce(t, func(t *testing.T, name store.Address) {
		s := small(t, "leaderboards", 400, 3, scenarios.Overrides{
			Store: urlOf(sharedCluster(t, name)), Duration: new(400 * units.Millisecond),
		})
		s.Leaderboards.Tracks = 3
		s.Leaderboards.Modes = 2
		s.Traffic.Races = 0.3
		s.Traffic.Delivery.Late = 0.1
		s.Traffic.Delivery.Duplicates = 0.1
		r := run(t, s, sim.Options{})
		if len(r.Notes) > 0 { // among them, that a server's audit is not the simulation's
			t.Error(r.Notes)
		}
		for _, v := range r.Variants {
			if v.Audit.Basis != result.Measured || (v.Audit.Ghosts > 0) != (v.Risk != "") ||
				v.Loaded.Entries != r.Traffic.Entries || v.Write.Count == 0 || v.Read.Errors+v.Write.Errors > 0 {
				t.Errorf("%s: %+v, %+v", v.Name, v.Audit.BoardAudit, v.Loaded)
			}
			// The server is asked about other reads than are counted, and sends whole pages.
			if counted, said := *v.Read.RowsPerRead, *v.Read.ServerRowsPerRead; said < counted/2 || said > 4*counted {
				t.Errorf("%s: %.0f rows a read, and %.0f by the server", v.Name, counted, said)
			}
			if counted := *v.Leaderboards.TombstonesPerRead; name == store.Cassandra &&
				(*v.Read.TombstonesPerRead < counted/2 || *v.Read.TombstonesPerRead > 4*counted) {
				t.Errorf("%s: %.1f tombstones a read, and %.1f by the server", v.Name, counted,
					*v.Read.TombstonesPerRead)
			}
		}
	})
}

func TestProfilesOnAReplicaSetWithMemcached(t *testing.T) {
	leavesNothing(t)
	s := small(t, "profiles", 400, 2, scenarios.Overrides{Store: store.Mongo, Duration: new(units.Second)})
	// With w=1 the secondaries are sure to be behind, on any machine.
	s.Measure.Ages = nil
	s.Variants = append(s.Variants, scenarios.Variant{
		Name: "hasty", Design: "normalized", ReadFrom: config.Secondary, Options: store.Options{WriteConcern: "1"},
	})
	s.Measure.Rate = 1000
	r := run(t, s, sim.Options{})
	if len(r.Variants) != 8 || len(r.Notes) > 0 {
		t.Fatalf("%d variants, with the notes %q", len(r.Variants), r.Notes)
	}
	for _, v := range r.Variants {
		p, settings := v.Profiles, v.Database.Settings
		cached := strings.Contains(v.Name, "cache")
		building := strings.Contains(v.Name, "index")
		secondary := settings["read_preference"] == "secondary"
		if settings["topology"] != "replica set of 3" || v.Audit.PlayersChecked != 400 ||
			!strings.Contains(v.Database.Queries[0].Text, "$inc") {
			t.Errorf("%s: %v, %+v", v.Name, settings, v.Audit)
		}
		if p.OwnWrites.Reads == 0 || !secondary && p.OwnWrites.Missed > 0 ||
			v.Name == "hasty" && p.OwnWrites.Missed == 0 {
			t.Errorf("%s: %+v", v.Name, p.OwnWrites)
		}
		fewestHits := 0.4           // one read in three follows a write
		if v.Read.Latency.P99 > 5 { // the rounds that a backlog adds to a turn find the cache cold
			fewestHits = 0.2
		}
		if cached != (p.CacheHitShare != nil) || cached && (*p.CacheHitShare < fewestHits || *p.CacheHitShare > 0.85) {
			t.Errorf("%s: the share of hits is %v", v.Name, *cmp.Or(p.CacheHitShare, new(-1.0)))
		}
		if building != (p.IndexBuild != nil) || building && *p.IndexBuild.OverlapShare == 0 {
			t.Errorf("%s: %+v", v.Name, p.IndexBuild)
		}
	}
}

func TestAServerWithNoSecondaryIsRefused(t *testing.T) {
	s := small(t, "profiles", 10, 1, scenarios.Overrides{Store: urlOf(sharedCluster(t, store.Mongo))})
	s.Variants[0].ReadFrom = config.Secondary
	if _, err := sim.Run(t.Context(), s, sim.Options{}); !input.IsBad(err) ||
		!strings.Contains(err.Error(), "no secondary") {
		t.Error(err)
	}
}

func TestTheServiceOnAServerKeepsItsRowsAcrossARestart(t *testing.T) {
	onEachStore(t, func(t *testing.T, name store.Address) {
		cluster := sharedCluster(t, name)
		before := namespaces(t, cluster)
		options := serve.Options{Store: store.Address(urlOf(cluster)), Data: t.TempDir(), Simulation: true}
		url, stop := servetest.Start(t, options)
		storetest.RunLeaderboard(t, servetest.Connect(t, url, "").Boards())
		run(t, small(t, "xp-rollups", 8, 2, scenarios.Overrides{Store: url}), sim.Options{})
		if _, err := sim.Run(t.Context(), small(t, "profiles", 20, 1, scenarios.Overrides{Store: url}),
			sim.Options{}); input.IsBad(err) == (name == store.Mongo) {
			t.Errorf("profiles: %v", err)
		}
		stop()

		url, _ = servetest.Start(t, options)
		top, err := servetest.Connect(t, url, "").Boards().Page(t.Context(),
			leaderboard.NewBoard("dani-california", "expert", "guitar", nil), 0, 1)
		if err != nil || !slices.Equal(top, []leaderboard.Entry{{Rank: 1, Player: "tzach", Score: 12000}}) ||
			len(namespaces(t, cluster)) != len(before)+1 {
			t.Errorf("got %v, %v, in %v", top, err, namespaces(t, cluster))
		}
	})
}

func dockerCLI(args ...string) (string, error) {
	said, err := bounded("docker", args...).CombinedOutput()
	return strings.TrimSpace(string(said)), err
}

func TestTheDockerfileBuildsTheService(t *testing.T) {
	name := uniqueName()
	build := []string{"build", "-q", "--force-rm", "-f", "../docker/Dockerfile", "-t", name, ".."}
	if image := os.Getenv("GRIND_GO_IMAGE"); image != "" {
		t.Setenv("DOCKER_BUILDKIT", "0") // which would look the image up in a registry
		build = append(build, "--network", "none", "--build-arg", "GO_IMAGE="+image)
	}
	if said, err := dockerCLI(build...); err != nil {
		t.Fatal(said)
	}
	t.Cleanup(func() { _, _ = dockerCLI("rm", "-fv", name); _, _ = dockerCLI("rmi", name) })
	if said, err := dockerCLI("run", "--rm", "--network", "none", name); exitCode(err) != 2 ||
		!strings.Contains(said, "needs a token") {
		t.Errorf("with no token: %v: %s", err, said)
	}

	t.Setenv(api.TokenVariable, "0123456789abcdef")
	if said, err := dockerCLI("run", "-d", "--name", name, "-e", api.TokenVariable, "-p", "127.0.0.1::8080", name,
		"--simulation"); err != nil {
		t.Fatal(said)
	}
	address, err := dockerCLI("port", name, "8080")
	must(t, err)
	for tries := 0; tries < 600; tries++ {
		if answer, err := http.Get("http://" + address + "/healthz"); err == nil && answer.Body.Close() == nil {
			break
		}
		time.Sleep(100 * time.Millisecond)
	}
	run(t, small(t, "leaderboards", 30, 1, scenarios.Overrides{Store: "http://" + address}), sim.Options{})
	_, err = dockerCLI("stop", name)
	if code, _ := dockerCLI("wait", name); err != nil || code != "0" {
		t.Errorf("it stopped with %s: %v", code, err)
	}
}
