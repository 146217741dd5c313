package sim_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"grind/input"
	"grind/reports"
	"grind/reports/result"
	"grind/sim"
)

// posted is a delivery as a journal keeps it. The amount keeps its digits.
type posted struct {
	ID, Player, Kind string
	At               time.Time
	Amount           json.Number
}

func (p posted) amount() float64 {
	amount, _ := p.Amount.Float64()
	return amount
}

// answerer makes a reply of all that a player has been sent, in order.
type answerer func(all []posted, r *http.Request) string

// journal starts a service that keeps every delivery.
func journal(t *testing.T, answer answerer) string {
	var mu sync.Mutex
	byPlayer := map[string][]posted{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		var p posted
		if r.Method == http.MethodGet {
			_, _ = fmt.Fprint(w, answer(slices.Clone(byPlayer[r.FormValue("player")]), r))
		} else if json.NewDecoder(r.Body).Decode(&p) == nil {
			byPlayer[p.Player] = append(byPlayer[p.Player], p)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func distinct(all []posted) []posted {
	seen := map[string]bool{}
	return slices.DeleteFunc(all, func(p posted) bool {
		isRepeat := seen[p.ID]
		seen[p.ID] = true
		return isRepeat
	})
}

func asRows[T any](rows T) string {
	text, _ := json.Marshal(map[string]T{"rows": rows})
	return string(text)
}

// listing answers with the distinct events, after some change to them.
func listing(change func([]posted) []posted) answerer {
	return func(all []posted, _ *http.Request) string { return asRows(change(distinct(all))) }
}

// totalling answers with a running total of each kind, in numbers of some size.
func totalling[N float32 | float64](write func(N) json.Number) answerer {
	return func(all []posted, _ *http.Request) string {
		totals := map[string]N{}
		written := map[string]json.Number{}
		for _, p := range distinct(all) {
			totals[p.Kind] += N(p.amount())
			written[p.Kind] = write(totals[p.Kind])
		}
		return asRows(written)
	}
}

func printed[N float32 | float64](format string) func(N) json.Number {
	return func(n N) json.Number { return json.Number(fmt.Sprintf(format, n)) }
}

func sinceSent(all []posted, r *http.Request) string {
	since, _ := time.Parse(time.RFC3339, r.FormValue("since"))
	return asRows(slices.DeleteFunc(distinct(all), func(p posted) bool { return !p.At.After(since) }))
}

// smallOwn replaces parts of ownScenario, so that a run takes a few hundredths of a second.
func smallOwn(replacements ...string) []string {
	return append(replacements, "players: 40", "players: 16", "weeks: 6", "weeks: 2", "ages: [1], duration: 100ms",
		"ages: [], duration: 10ms")
}

func TestAServiceIsBlamedOnlyForWhatItDoes(t *testing.T) {
	var (
		floats   = []string{"int: [1, 100000]", "float: [-90000, 90000]"}
		counts   = []string{"sum: amount, by: [kind]", "count: true"}
		windowed = []string{"by: [kind]", "by: [kind], within: 3d", "player={player}", "player={player}&since={since}"}
		asItIs   = listing(func(all []posted) []posted { return all })
	)
	for name, c := range map[string]struct {
		answer  answerer
		changes []string
		cause   result.Cause
		says    string
	}{
		"totals with decimals":     {answer: totalling(printed[float64]("%.2f"))},
		"totals with an exponent":  {answer: totalling(printed[float64]("%.15e"))},
		"a running total":          {answer: totalling(printed[float64]("%v")), changes: floats},
		"a total rounded to cents": {answer: totalling(printed[float64]("%.2f")), changes: floats},
		"a window":                 {answer: sinceSent, changes: windowed},
		"rows widened from 32 bits": {changes: floats, answer: listing(func(all []posted) []posted {
			for i := range all {
				all[i].Amount = printed[float64]("%v")(float64(float32(all[i].amount())))
			}
			return all
		})},
		"a list of ids": {changes: counts, answer: func(all []posted, _ *http.Request) string {
			var ids []string
			for _, p := range distinct(all) {
				ids = append(ids, p.ID)
			}
			return asRows(ids)
		}},
		"UUIDs in lower case": {changes: []string{
			"gold", "0A1B2C3D-1111-4222-8333-ABCDEFABCDEF",
		}, answer: listing(func(all []posted) []posted {
			for i := range all {
				all[i].Kind = strings.ToLower(all[i].Kind)
			}
			return all
		})},

		"always empty": {cause: result.EmptyAnswer, says: `the reply was ` + "`" + `200 {"error": "try later"}`,
			answer: func([]posted, *http.Request) string { return "{\"error\":\n \"try later\"}" }},
		"an empty object": {
			cause: result.EmptyAnswer, changes: counts,
			answer: func([]posted, *http.Request) string { return `{"rows": {}}` },
		},
		"a count under another name": {cause: result.NoCount, says: `"total":`, changes: counts, answer: func(
			all []posted, _ *http.Request,
		) string {
			return asRows(map[string]int{"total": len(distinct(all))})
		}},
		"the first page": {cause: result.CutOff, says: "stops at 10 rows", answer: listing(func(all []posted) []posted {
			slices.SortFunc(all, func(a, b posted) int { return cmp.Compare(a.Amount, b.Amount) })
			return all[:min(len(all), 10)]
		})},
		"the first page of a count": {
			cause: result.CutOff, changes: counts,
			answer: listing(func(all []posted) []posted { return all[:min(len(all), 10)] }),
		},
		"stale": {
			cause: result.MissingNewest, answer: listing(func(all []posted) []posted { return all[:len(all)*2/3] }),
		},
		"lossy": {cause: result.Unexplained, answer: listing(func(all []posted) []posted {
			return slices.DeleteFunc(all, func(p posted) bool { return int(p.amount())%2 == 0 })
		}), changes: []string{"per_week: 20", "per_week: 60"}},
		"a total in 32 bits": {cause: result.Rounding, answer: totalling(printed[float32]("%v")), changes: floats},
		"a total a cent out": {cause: result.Rounding, changes: floats,
			answer: totalling(func(total float64) json.Number {
				return printed[float64]("%.2f")(total + 0.01)
			})},
		"no window": {cause: result.Outlived, says: "in the last 3d", answer: asItIs, changes: windowed},
	} {
		_, r := runOwn(t, journal(t, c.answer), smallOwn(c.changes...)...)
		var cause result.Cause
		story := ""
		if examples := r.Variants[0].Audit.Examples; len(examples) > 0 {
			cause = examples[0].Cause
			story = reports.Explain(examples[0])
		}
		if cause != c.cause || (r.Variants[0].Audit.PlayersWrong > 0) != (c.cause != "") ||
			!strings.Contains(story, c.says) || strings.Contains(story, "bucket") {
			t.Errorf("%s: the cause is %q, want %q: %s", name, cause, c.cause, story)
		}
	}
}

func TestErrorsThatCancelAreBothCounted(t *testing.T) {
	_, r := runOwn(t, journal(t, func(all []posted, _ *http.Request) string {
		totals := map[string]float64{}
		for _, p := range distinct(all) {
			totals[p.Kind] += p.amount()
		}
		if kinds := slices.Sorted(maps.Keys(totals)); len(kinds) == 2 {
			totals[kinds[0]] += 5
			totals[kinds[1]] -= 5
		}
		return asRows(totals)
	}), smallOwn()...)
	if a := r.Variants[0].Audit; a.PlayersWrong < 10 || *a.Lost != 5*float64(a.PlayersWrong) || *a.Extra != *a.Lost {
		t.Errorf("%d players are wrong: %+v", a.PlayersWrong, a.OwnAudit)
	}
}

// runOnAmounts plays one player's events, of which the last is delivered twice.
func runOnAmounts(t *testing.T, kind string, amounts []string, answer answerer) result.Audit {
	lines := "event_id,player,kind,amount,occurred_at,delivered_at\n"
	last := ""
	for i, amount := range amounts {
		last = fmt.Sprintf("e%d,ann,gold,%s,2026-01-05T1%[1]d:00:00Z,", i, amount)
		lines += last + "\n"
	}
	path := filepath.Join(t.TempDir(), "events.csv")
	must(t, os.WriteFile(path, []byte(lines+last+"2026-01-06T00:00:00Z\n"), 0o600))
	_, r := runOwn(t, journal(t, answer),
		smallOwn("{int: [1, 100000]}", "{type: "+kind+"}", "\ntraffic:", "\nevents: "+path+"\ntraffic:")...)
	return r.Variants[0].Audit
}

func TestALargeTurnoverHidesNoError(t *testing.T) {
	doubling := func(all []posted, _ *http.Request) string { return asRows(all) }
	a := runOnAmounts(t, "float", []string{"1000000000.00", "-1000000000.00", "1.99"}, doubling)
	if a.PlayersWrong != 1 || a.Examples[0].Cause != result.Redelivery || a.Examples[0].Own.Expected != "1.99" {
		t.Errorf("%+v", a)
	}
}

func TestWholeNumbersPast53BitsAreExact(t *testing.T) {
	for reply, lost := range map[string]float64{
		"9007199254740993": 0, "9007199254740993.0": 0, `"9.007199254740993e15"`: 0, "9007199254740992": 1,
	} {
		a := runOnAmounts(t, "int", append(slices.Repeat([]string{"1000000000000000"}, 9), "7199254740993"),
			func([]posted, *http.Request) string { return `{"rows": {"gold": ` + reply + `}}` })
		if *a.Lost != lost || float64(a.PlayersWrong) != lost {
			t.Errorf("%s: %d players are wrong, and %v is lost", reply, a.PlayersWrong, *a.Lost)
		}
	}
}

func TestAnEmptyReplyIsShownWithoutItsSecrets(t *testing.T) {
	t.Setenv("TOKEN", "open-sesame")
	echo := func(_ []posted, r *http.Request) string {
		return fmt.Sprintf(`{"denied": %q}`, r.Header.Get("Authorization"))
	}
	_, r := runOwn(t, journal(t, echo),
		smallOwn("name: service", "name: service\n    headers: {Authorization: 'Bearer ${TOKEN}'}")...)
	if story := reports.Explain(r.Variants[0].Audit.Examples[0]); strings.Contains(story, "sesame") ||
		!strings.Contains(story, "denied") {
		t.Error(story)
	}
}

func TestAWindowThatCannotBeAuditedIsRefused(t *testing.T) {
	url := journal(t, sinceSent)
	for refusal, changes := range map[string][]string{
		"must send {since} or {now}": {"by: [kind]", "within: 3d"},
		"needs expect.within":        {"player={player}", "player={player}&since={since}"},
		"from 1m to 20 years":        {"by: [kind]", "within: 0s"},
		"no event happens":           {"by: [kind]", "within: 1m", "player={player}", "player={player}&since={since}"},
	} {
		s, err := own(t, url, smallOwn(changes...)...)
		if err == nil {
			_, err = sim.Run(t.Context(), s, sim.Options{Scratch: scratch(t)})
		}
		if !input.IsBad(err) || !strings.Contains(err.Error(), refusal) {
			t.Errorf("want %q, got %v", refusal, err)
		}
	}
}
