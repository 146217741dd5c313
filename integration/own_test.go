//go:build databases

package integration

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"grind/input"
	"grind/reports/result"
	"grind/scenarios"
	"grind/service/store"
	"grind/sim"
	"grind/units"
)

// onShared loads a scenario file with some texts replaced, and its containers' variants on the shared clusters.
func onShared(t *testing.T, path string, players units.Count, replacements ...string) (*scenarios.Scenario, error) {
	text, err := os.ReadFile(path)
	must(t, err)
	examples, _ := filepath.Abs("../docs/examples")
	replacements = append(replacements, "store: cassandra", "store: "+urlOf(sharedCluster(t, stores()[0])),
		"store: mongo", "store: "+urlOf(sharedCluster(t, store.Mongo)),
		"chat.cql", filepath.Join(examples, "chat.cql"))
	copied := filepath.Join(t.TempDir(), filepath.Base(path))
	must(t, os.WriteFile(copied, []byte(strings.NewReplacer(replacements...).Replace(string(text))), 0o600))
	return scenarios.Load(copied, scenarios.Overrides{
		Players: &players, Rate: new(units.Count(400)), Duration: new(100 * units.Millisecond),
	})
}

func runFile(t *testing.T, path string, players units.Count, replacements ...string) *result.Result {
	t.Helper()
	s, err := onShared(t, path, players, replacements...)
	must(t, err)
	r, err := sim.Run(t.Context(), s, sim.Options{})
	must(t, err)
	for _, v := range r.Variants {
		checkAnswers(t, &v)
		if v.Loaded.Entries != r.Traffic.Entries || v.Audit.PlayersChecked != int64(players) || v.Read.Count == 0 ||
			v.Read.Errors+v.Write.Errors > 0 || *v.Read.RowsPerRead == 0 {
			t.Errorf("%s: %+v, %+v, %+v", v.Name, v.Loaded, v.Audit, v.Read)
		}
	}
	return r
}

func walletService(t *testing.T) string {
	dir := t.TempDir()
	must(t, exec.CommandContext(t.Context(), "go", "build", "-o", dir, "grind/docs/examples/wallet-service").Run())
	t.Setenv("TOKEN", "open-sesame")
	service := exec.CommandContext(t.Context(), filepath.Join(dir, "wallet-service"), "-listen", "127.0.0.1:0")
	said, _ := service.StderrPipe()
	must(t, service.Start())
	t.Cleanup(func() { _ = service.Wait() })
	line, _ := bufio.NewReader(said).ReadString('\n')
	return regexp.MustCompile(`http://\S+`).FindString(line)
}

func TestTheExamplesOfOwnDesigns(t *testing.T) {
	for path, c := range map[string]struct {
		players units.Count
		wrong   string
	}{
		"../docs/examples/wallet.yaml": {12, ""}, "../docs/examples/chat.yaml": {40, ""},
		"../docs/examples/sensors.yaml": {4, ""},
		"../docs/examples/cart.yaml":    {200, "in-place"}, "../scenarios/starters/mongo.yaml": {10, ""},
		"../scenarios/starters/http.yaml": {10, ""},
	} {
		t.Run(filepath.Base(path), func(t *testing.T) {
			for _, v := range runFile(t, path, c.players, "http://127.0.0.1:8080", walletService(t), "# headers:",
				"headers:").Variants {
				if wrong := v.Audit.PlayersWrong > 0; wrong != (v.Name == c.wrong) ||
					wrong && v.Audit.Examples[0].Cause != result.LastArrival {
					t.Errorf("%s: %+v", v.Name, v.Audit)
				}
				if !store.Address(v.Store).IsService() &&
					(v.Read.ServerRowsPerRead == nil || *v.Read.ServerRowsPerRead == 0) {
					t.Errorf("%s: the server says nothing of a read", v.Name)
				}
			}
		})
	}
}

func TestTheMidnightRollupInYAMLLosesExactlyWhatTheBuiltInDoes(t *testing.T) {
	r := runFile(t, "../docs/examples/midnight-rollup.yaml", 25, "late: 1%", "late: 10%")
	s := small(t, "xp-rollups", 25, 4, scenarios.Overrides{Store: store.Memory, Designs: []string{"rollup"}})
	s.Traffic.Delivery.Late = 0.1
	builtIn, err := sim.Run(t.Context(), s, sim.Options{})
	must(t, err)
	want := builtIn.Variants[0]
	for _, v := range r.Variants {
		if a := v.Audit; *a.Lost != float64(want.Audit.XPLost) || *a.Lost == 0 || *a.Extra != 0 ||
			a.PlayersWrong != want.Audit.PlayersWrong ||
			v.Job.Visits != want.Job.Visits || a.Examples[0].Cause != result.BehindCut {
			t.Errorf("%s loses %.0f for %d players in %d visits, want %d for %d in %d: %+v", v.Name, *a.Lost,
				a.PlayersWrong, v.Job.Visits, want.Audit.XPLost, want.Audit.PlayersWrong, want.Job.Visits, a.Examples)
		}
	}
}

func TestFaultyDesignsAreWarnedOfAndCaught(t *testing.T) {
	const path = "testdata/faults.yaml"
	s, err := onShared(t, path, 30)
	must(t, err)
	checked, err := sim.Check(t.Context(), s, sim.Options{})
	must(t, err)
	r := runFile(t, path, 30)
	for i, want := range []struct {
		cause    result.Cause
		warnings []string
	}{
		{"", nil},
		{result.Redelivery, []string{`not safe to repeat: .* delivers [1-9]\d* events again`}},
		{
			result.Collision, []string{
				`lacks :event_id, so distinct events share a row: [1-9]\d* of the`,
				`no bound: it passes Cassandra's advised 100,000 rows after about \d`,
			},
		},
		{result.MissedBucket, nil},
		{
			"", []string{
				`no bound`, `of all writes go to one partition`,
				`has ALLOW FILTERING, so it looks through every player's rows`,
			},
		},
		{result.Redelivery, []string{`not safe to repeat`}},
		{result.Collision, []string{`distinct events share a row`, `has no index to use`}},
		{"", []string{`largest document of wallets .* passes MongoDB's 16 MiB after about`}},
	} {
		found, a := checked.Reviews[i], r.Variants[i].Audit
		if !slices.EqualFunc(found.Warnings, want.warnings, func(got, want string) bool {
			return regexp.MustCompile(`faults.yaml:\d+: .*` + want).MatchString(got)
		}) {
			t.Errorf("%s: got %q, want %q", found.Variant, found.Warnings, want.warnings)
		}
		if !strings.Contains(found.Write[0], "p00000000") || (a.PlayersWrong > 0) != (want.cause != "") ||
			want.cause != "" && a.Examples[0].Cause != want.cause {
			t.Errorf("%s: %q, %+v", found.Variant, found.Write, a)
		}
	}
	// The same fault wrongs the same players on either server, and not all of them.
	for _, pair := range [][2]int{{1, 5}, {2, 6}} {
		if one, other := r.Variants[pair[0]].Audit.WrongPlayers,
			r.Variants[pair[1]].Audit.WrongPlayers; !slices.Equal(one, other) || len(one) == 30 {
			t.Errorf("%v against %v", one, other)
		}
	}
}

func TestWhatAServerRefusesIsRefusedBeforeAnyLoad(t *testing.T) {
	service := walletService(t)
	for _, c := range [][3]string{
		{
			"CREATE TABLE wallet (player text", "CREATE TABLE wallet (player txet",
			`:16: \w+ [\d.]+ refuses this: .*txet`,
		},
		{"INTO wallet (player, month", "INTO wallet (player, mnoth", `:19: \w+ [\d.]+ refuses this: .*mnoth`},
		{"SELECT currency, amount FROM", "SELECT currency, amount FORM", `:22: \w+ [\d.]+ refuses this: .*FORM`},
		{
			":currency, :amount)", ":amount, :currency)",
			`:19: .* has amount as bigint, which :currency cannot be bound to`,
		},
		{"amount bigint", "amount tinyint", `:19: .* 200 is too large`},
		{"SELECT currency, amount", "SELECT currency, sum(amount)", `:22: this returns no amount`},
		{
			`u: {player: ":player", currency: ":currency", amount: ":amount"}`, `u: {$inc: {amount: ":currency"}}`,
			`:28: MongoDB [\d.]+ refuses this: .*non-numeric`,
		},
		{
			`filter: {player: ":player"}`, `filter: {player: {$equals: ":player"}}`,
			`:30: MongoDB [\d.]+ refuses this: .*\$equals`,
		},
		{
			`filter: {player: ":player"}`, `filter: {player: ":player"}, projection: {currency: 1}`,
			`:30: a row has no amount`,
		},
		{"name: by_player", "title: by_player", `:26: MongoDB [\d.]+ refuses this`},
		{`currency: ":currency", amount: ":amount"}}]
    read: [{get`, `amount: ":currency"}}]
    read: [{get`, `:34: the service answers POST with 400: .*cannot unmarshal`},
	} {
		cluster := sharedCluster(t, store.Mongo)
		before := namespaces(t, cluster)
		s, err := onShared(t, "../docs/examples/wallet.yaml", 3, c[0], c[1], "http://127.0.0.1:8080", service)
		must(t, err)
		r, err := sim.Run(t.Context(), s, sim.Options{})
		if r != nil || !input.IsBad(err) || !regexp.MustCompile(`wallet.yaml`+c[2]).MatchString(fmt.Sprint(err)) ||
			!slices.Equal(before, namespaces(t, cluster)) {
			t.Errorf("%s: %v", c[1], err)
		}
	}
}

func TestEveryTypeGoesThereAndBackAndTextStaysText(t *testing.T) {
	for _, v := range slices.Concat(runFile(t, "testdata/types.yaml", 8).Variants,
		runFile(t, "testdata/steps.yaml", 8).Variants) {
		if v.Audit.PlayersWrong > 0 {
			t.Errorf("%s: %+v %+v", v.Name, v.Audit.Examples[0], v.Audit.Examples[0].Own)
		}
	}
}

// Each block of commands is run as it is written, and must print each line of the block of text that follows it.
func TestTheTutorial(t *testing.T) {
	leavesNothing(t)
	text, err := os.ReadFile("../docs/tutorial.md")
	must(t, err)
	dir := t.TempDir()
	bin := filepath.Dir(program(t).Path)
	said := ""
	ran := 0
	for _, block := range regexp.MustCompile("(?s)```(sh|text)\n(.*?)```").FindAllStringSubmatch(string(text), -1) {
		for line := range strings.Lines(block[2]) {
			if block[1] == "text" && !strings.Contains(said, strings.TrimSpace(line)) {
				t.Errorf("%q is not in:\n%s", line, said)
			}
		}
		if block[1] == "sh" {
			shell := bounded("bash", "-e", "-c", block[2])
			shell.Dir = dir
			shell.Env = append(os.Environ(), "PATH="+bin+string(os.PathListSeparator)+os.Getenv("PATH"))
			output, err := shell.CombinedOutput()
			said, ran = string(output), ran+1
			if err != nil {
				t.Fatalf("%s: %v\n%s", block[2], err, said)
			}
		}
	}
	if _, err := os.Stat(filepath.Join(dir, "result", "report.html")); err != nil || ran != 4 {
		t.Errorf("after %d blocks: %v", ran, err)
	}
}
