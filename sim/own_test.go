package sim_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/valyala/fasthttp"

	"grind/input"
	"grind/reports"
	"grind/reports/result"
	"grind/scenarios"
	"grind/sim"
)

// entry is what the test's service is sent.
type entry struct {
	ID, Player, Kind string
	At               time.Time
	Amount           float64
}

// ledger is a service that keeps every entry under a key, and answers with them all.
type ledger struct {
	mu      sync.Mutex
	players map[string]map[string]entry
	writes  int
	// key says where to keep an entry, or "" to drop it. shown says whether a read has it.
	key   func(e entry, write int) string
	shown func(e entry) bool
	// admit may hold a request up, or refuse it. It is given the player of a write.
	admit func(player string) bool
}

func (l *ledger) start(t testing.TB) string {
	l.players = map[string]map[string]entry{}
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	must(t, err)
	server := &fasthttp.Server{Handler: func(c *fasthttp.RequestCtx) {
		var e entry
		if token := string(c.Request.Header.Peek("Authorization")); token != "" && token != "Bearer open-sesame" {
			c.Error("no such token: "+token, 401)
			return
		} else if err := json.Unmarshal(c.PostBody(), &e); c.IsPost() && err != nil {
			c.Error(err.Error(), 400)
			return
		} else if l.admit != nil && !l.admit(e.Player) {
			c.Error("too fast", 429)
			return
		}
		l.mu.Lock()
		defer l.mu.Unlock()
		if !c.IsPost() {
			rows := []entry{}
			for _, e := range l.players[string(c.QueryArgs().Peek("player"))] {
				if l.shown == nil || l.shown(e) {
					rows = append(rows, e)
				}
			}
			_ = json.NewEncoder(c).Encode(map[string]any{"rows": rows})
			return
		}
		key := e.ID
		l.writes++
		if l.key != nil {
			key = l.key(e, l.writes)
		}
		if l.players[e.Player] == nil {
			l.players[e.Player] = map[string]entry{}
		}
		if key != "" {
			l.players[e.Player][key] = e
		}
	}}
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { _ = listener.Close() })
	return "http://" + listener.Addr().String()
}

const ownScenario = `
traffic:
  players: 40
  weeks: 6
  per_week: 20
  races: 3%
  fields: {kind: {one_of: [gold, "a/b?c=$d &.."]}, amount: {int: [1, 100000]}}
  delivery: {late: 5%, duplicates: 1%}
expect: {sum: amount, by: [kind]}
measure: {ages: [1], duration: 100ms, rate: 1000}
variants:
  - name: service
    store: URL
    write: [{post: /, json: {id: ":event_id", player: ":player", at: ":occurred_at", kind: ":kind", amount: ":amount"}}]
    read: [{get: "/?player={player}", rows: /rows, columns: {kind: Kind, amount: Amount, occurred_at: At}}]
`

// own loads that scenario, with some texts replaced.
func own(t testing.TB, url string, replacements ...string) (*scenarios.Scenario, error) {
	path := filepath.Join(t.TempDir(), "own.yaml")
	must(t, os.WriteFile(path, []byte(strings.NewReplacer(append(replacements, "URL", url)...).Replace(ownScenario)),
		0o600))
	return scenarios.Load(path, scenarios.Overrides{})
}

func runOwn(t *testing.T, url string, replacements ...string) (*scenarios.Scenario, *result.Result) {
	t.Helper()
	s, err := own(t, url, replacements...)
	must(t, err)
	r, err := sim.Run(t.Context(), s, sim.Options{Scratch: scratch(t)})
	must(t, err)
	return s, r
}

type delivered struct {
	EventID      string `json:"event_id"`
	Player, Kind string
	Amount       float64
	OccurredAt   time.Time `json:"occurred_at"`
}

func generated(t *testing.T, s *scenarios.Scenario) (all []delivered) {
	var lines bytes.Buffer
	must(t, sim.Generate(t.Context(), s, sim.Options{}, &lines, "jsonl"))
	for decoder := json.NewDecoder(&lines); decoder.More(); {
		var d delivered
		must(t, decoder.Decode(&d))
		all = append(all, d)
	}
	return all
}

func TestEachPlantedFaultNamesTheRightPlayersAndNobodyElse(t *testing.T) {
	february := time.Date(2026, 2, 1, 0, 0, 0, 0, time.UTC)
	for cause, c := range map[result.Cause]struct {
		service *ledger
		// harms says whether a delivery is hit, given the earlier ones.
		harms func(d delivered, earlier []delivered) bool
	}{
		"": {&ledger{}, func(delivered, []delivered) bool { return false }},
		result.Redelivery: {&ledger{
			key: func(_ entry, write int) string { return fmt.Sprint(write) },
		}, func(d delivered, earlier []delivered) bool {
			return slices.Contains(earlier, d)
		}},
		result.Collision: {&ledger{key: func(e entry, _ int) string {
			return e.Kind + e.At.String()
		}}, func(d delivered, earlier []delivered) bool {
			return slices.ContainsFunc(earlier, func(e delivered) bool {
				return e.Player == d.Player && e.Kind == d.Kind && e.OccurredAt.Equal(d.OccurredAt) && e != d
			})
		}},
		result.MissingOldest: {&ledger{shown: func(e entry) bool {
			return !e.At.Before(february)
		}}, func(d delivered, _ []delivered) bool {
			return d.OccurredAt.Before(february)
		}},
	} {
		s, r := runOwn(t, c.service.start(t), "races: 3%", "races: 3%\n  joining: 60%")
		var want []string
		for all, i := generated(t, s), 0; i < len(all); i++ {
			if c.harms(all[i], all[:i]) {
				want = append(want, all[i].Player)
			}
		}
		slices.Sort(want)
		v := r.Variants[0]
		want = slices.Compact(want)
		if !slices.Equal(v.Audit.WrongPlayers, want) || len(want) == 40 || (len(want) == 0) != (cause == "") {
			t.Errorf("%s: named %v, want %v", cause, v.Audit.WrongPlayers, want)
		}
		if cause != "" && v.Audit.Examples[0].Cause != cause || v.Loaded.Entries != r.Traffic.Entries ||
			v.Write.Count == 0 || v.Read.Errors > 0 {
			t.Errorf("%s: %+v, %+v", cause, v.Audit.Examples, v.Loaded)
		}
		if rows := *v.Read.RowsPerRead; cause == "" &&
			(rows < 2**v.Ages[0].Read.RowsPerRead || math.Abs(rows*40/float64(r.Traffic.Entries)-1) > 0.15) {
			t.Errorf("%.1f rows a read, of %d entries", rows, r.Traffic.Entries)
		}
	}
}

func TestAServiceThatDropsOneWriteInAMillionIsCaught(t *testing.T) {
	var dropped entry
	service := &ledger{key: func(e entry, write int) string {
		if write == 654_321 {
			dropped = e
			return ""
		}
		return e.ID
	}}
	_, r := runOwn(t, service.start(t), "players: 40", "players: 8500", ", duplicates: 1%", "")
	a := r.Variants[0].Audit
	if r.Traffic.Entries < 1e6 || len(a.WrongPlayers) != 1 ||
		!strings.HasSuffix(dropped.Player, "_"+a.WrongPlayers[0]) || *a.Lost != dropped.Amount || *a.Extra != 0 {
		t.Fatalf("of %d writes, %+v was dropped, and the audit is %+v", r.Traffic.Entries, dropped, a.OwnAudit)
	}
	if e := a.Examples[0]; e.Cause != result.LostWrite || !e.OccurredAt.UTC().Equal(dropped.At) ||
		e.EventID != dropped.ID {
		t.Errorf("%+v was dropped, and the example is %+v", dropped, e)
	}
}

func TestEveryFoldPassesASoundServiceAndTwoRunsNeverMix(t *testing.T) {
	sound := (&ledger{}).start(t)
	lastWins := (&ledger{key: func(e entry, _ int) string { return e.Kind }}).start(t)
	for seed, expect := range []string{"sum: amount", "sum: amount", "count: true", "max: amount", "latest: amount"} {
		for _, field := range []string{"int: [1, 100000]", "float: [-5, 5]"} {
			if _, r := runOwn(t, sound, "sum: amount", expect, "int: [1, 100000]", field, "\ntraffic:",
				fmt.Sprint("\nseed: ", seed, "\ntraffic:")); r.Variants[0].Audit.PlayersWrong > 0 {
				t.Errorf("%s of %s: %s", expect, field, reports.Explain(r.Variants[0].Audit.Examples[0]))
			}
		}
		_, r := runOwn(t, lastWins, "sum: amount", expect, "late: 5%", "late: 50%")
		if a := r.Variants[0].Audit; a.PlayersWrong == 0 ||
			(a.Examples[0].Cause == result.LastArrival) != (expect == "latest: amount") {
			t.Errorf("%s, on a service that keeps one entry: %+v", expect, a)
		}
	}
}

func TestTheAuditWaitsForAServiceToSettle(t *testing.T) {
	for settle, wrong := range map[string]bool{"0s": true, "2s": false} {
		var written time.Time
		service := &ledger{}
		service.key = func(e entry, _ int) string { written = time.Now(); return e.ID }
		service.shown = func(entry) bool { return settle != "0s" && time.Since(written) > time.Second }
		if _, r := runOwn(t, service.start(t), "name: service",
			"name: service\n    settle: "+settle); (r.Variants[0].Audit.PlayersWrong > 0) != wrong {
			t.Errorf("with settle %s, %d players are wrong", settle, r.Variants[0].Audit.PlayersWrong)
		}
	}
}

func TestAnOwnEventFileGivesTheSameAudit(t *testing.T) {
	doubling := func() string {
		return (&ledger{key: func(_ entry, write int) string { return fmt.Sprint(write) }}).start(t)
	}
	s, fromSeed := runOwn(t, doubling(), "int: [1, 100000]", "float: [1, 900]")
	for _, format := range []string{"csv", "jsonl"} {
		var file bytes.Buffer
		must(t, sim.Generate(t.Context(), s, sim.Options{}, &file, format))
		path := filepath.Join(t.TempDir(), "events")
		must(t, os.WriteFile(path,
			[]byte(strings.NewReplacer("player", "User ID", "amount", "Price").Replace(file.String())), 0o600))
		_, r := runOwn(t, doubling(), "{int: [1, 100000]}", "{type: float}", "\ntraffic:",
			"\nevents: "+path+"\ncolumns: {player: user_id, amount: price}\ntraffic:")
		got := r.Variants[0].Audit
		want := fromSeed.Variants[0].Audit
		if !slices.Equal(got.WrongPlayers, want.WrongPlayers) || math.Abs(*got.Extra-*want.Extra) > 1e-6 ||
			*got.Extra == 0 {
			t.Errorf("%s: %+v, want %+v", format, got.OwnAudit, want.OwnAudit)
		}
	}
}

func TestASecretReachesNoResultOrMessage(t *testing.T) {
	url := (&ledger{}).start(t)
	for _, header := range []string{"Bearer ${TOKEN}", "Bearer open-sesame"} {
		t.Setenv("TOKEN", "open-sesame")
		s, r := runOwn(t, url, "store: URL", "store: "+url+"\n    headers: {Authorization: '"+header+"'}")
		checked, err := sim.Check(t.Context(), s, sim.Options{})
		must(t, err)
		var all bytes.Buffer
		must(t, reports.HTML(&all, r))
		must(t, json.NewEncoder(&all).Encode([]any{r, checked}))
		if strings.Contains(all.String(), "sesame") ||
			!strings.Contains(fmt.Sprint(checked.Reviews), "Authorization: Bearer ${") {
			t.Errorf("%s is in %s", header, all.String())
		}
	}
	t.Setenv("TOKEN", "wrong-sesame")
	s, err := own(t, url, "store: URL", "store: "+url+"\n    headers: {Authorization: 'Bearer ${TOKEN}'}")
	must(t, err)
	if r, err := sim.Run(t.Context(), s, sim.Options{}); r != nil || !input.IsBad(err) ||
		!strings.Contains(err.Error(),
			`own.yaml:15: the service answers POST with 401: "no such token: Bearer ${TOKEN}"`) {
		t.Error(err)
	}
}

func TestARampAndASpikeShapeTheTiming(t *testing.T) {
	_, r := runOwn(t, (&ledger{}).start(t), "ages: [1], duration: 100ms, rate: 1000", "ages: [], duration: 1s, rate: "+
		"400, writes_per_read: 3, ramp: {from: 0, to: 2}, spikes: [{at: 250ms, lasts: 250ms, times: 5}]")
	v := r.Variants[0]
	var rates []float64
	for _, round := range v.Read.Rounds {
		rates = append(rates, round.Offered)
	}
	if !slices.Equal(rates, []float64{100, 1500, 500, 700}) || v.Load.Offered != 700 ||
		v.Read.Count+v.Write.Count+v.Load.Unsent != 700 || v.Write.Count < v.Read.Count {
		t.Errorf("rounds at %v; %d reads and %d writes at %v a second", rates, v.Read.Count, v.Write.Count,
			v.Load.Offered)
	}
}

func TestTwoVariantsOnOneServiceNeverMix(t *testing.T) {
	url := (&ledger{}).start(t)
	_, r := runOwn(t, url, "occurred_at: At}}]\n", `occurred_at: At}}]
  - name: writes-nothing
    store: `+url+`
    write: [{get: /}]
    read: [{get: "/?player={player}", rows: /rows, columns: {kind: Kind, amount: Amount}}]
`)
	if sound, idle := r.Variants[0].Audit, r.Variants[1].Audit; sound.PlayersWrong != 0 || idle.PlayersWrong != 40 {
		t.Errorf("%d and %d players are wrong", sound.PlayersWrong, idle.PlayersWrong)
	}
}
