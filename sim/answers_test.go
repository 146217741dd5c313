package sim_test

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"grind/reports/result"
	"grind/reports/threshold"
	"grind/scenarios"
	"grind/serve"
	"grind/serve/servetest"
	"grind/service/store"
	"grind/sim"
	"grind/sim/progress"
	"grind/units"
)

// timingWatch follows a run's progress, to know when its operations are being timed.
type timingWatch struct{ isTiming, isSearching atomic.Bool }

func (w *timingWatch) Write(line []byte) (int, error) {
	if text := string(line); strings.Contains(text, ": done") {
		w.isTiming.Store(strings.HasPrefix(text, "Loading to"))
		w.isSearching.Store(strings.HasPrefix(text, "Timing at"))
	}
	return len(line), nil
}

func (w *timingWatch) run(t *testing.T, s *scenarios.Scenario) (*result.Result, result.Answers) {
	t.Helper()
	r, err := sim.Run(t.Context(), s, sim.Options{Scratch: scratch(t), Progress: progress.Reporter{Out: w}})
	must(t, err)
	if wrong := r.Variants[0].Audit.PlayersWrong; wrong > 0 {
		t.Errorf("the audit finds %d players wrong, though nothing is wrong by then", wrong)
	}
	return r, r.Variants[0].AllAnswers()
}

// Under load a service may hand one request the answer to another, as a cache with a faulty key would.
func TestAnswersThatAreMixedUpOnlyUnderLoadAreCaughtInEveryDomain(t *testing.T) {
	served, _ := servetest.Start(t, serve.Options{Store: store.Memory, Simulation: true})
	address, err := url.Parse(served)
	must(t, err)
	service := httputil.NewSingleHostReverseProxy(address)
	for name, paths := range map[string][]string{
		"xp-rollups":   {"/v1/xp"},
		"leaderboards": {"/v1/board/top", "/v1/board/rank", "/v1/board/around", "/v1/plays", "/v1/submission"},
		"profiles":     {"/v1/profile", "/v1/encounters", "/v1/magazine"},
	} {
		for seed, mixedUp := range append(paths, "nothing") {
			var watch timingWatch
			var previous atomic.Value
			front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if r.Method != http.MethodGet || r.URL.Path != mixedUp || !watch.isTiming.Load() {
					service.ServeHTTP(w, r)
					return
				}
				own := answerOf(service, r)
				other, exists := previous.Swap(own).([]byte)
				if !exists {
					other = own
				}
				_, _ = w.Write(other)
			}))
			s := builtin(t, name, front.URL, 8, 1)
			s.Seed = uint64(1 + seed)
			s.Traffic.PerWeek = 25
			s.Measure.Ages = nil
			s.Measure.Rate = 500
			s.Measure.Duration = 120 * units.Millisecond
			r, found := watch.run(t, s)
			front.Close()
			if read := r.Variants[0].Read; found.AnswersChecked != read.Count-read.Errors || read.Count == 0 {
				t.Errorf("%s: %d answers of %d were checked", name, found.AnswersChecked, read.Count)
			}
			if isSound := mixedUp == "nothing"; isSound != (found.WrongAnswers == 0) ||
				isSound != (found.FirstWrongAnswer == "") {
				t.Errorf("%s, with %s mixed up: %+v", name, mixedUp, found)
			}
		}
	}
}

func TestAServiceOfYourOwnIsHeldToItsTimedAnswers(t *testing.T) {
	sound := listing(func(all []posted) []posted { return all })
	for name, underLoad := range map[string]answerer{
		"sound":     sound,
		"empty":     listing(func([]posted) []posted { return []posted{} }),
		"forgetful": listing(func(all []posted) []posted { return all[min(1, len(all)):] }),
		"doubled":   listing(func(all []posted) []posted { return append(all, all[:min(1, len(all))]...) }),
	} {
		var watch timingWatch
		address := journal(t, func(all []posted, r *http.Request) string {
			if watch.isTiming.Load() {
				return underLoad(all, r)
			}
			return sound(all, r)
		})
		s, err := own(t, address, "weeks: 6", "weeks: 2", "players: 40", "players: 20",
			"variants:", "thresholds: [read.wrong_answers == 0]\nvariants:")
		must(t, err)
		r, found := watch.run(t, s)
		isSound := name == "sound"
		passed := threshold.Overall(r.Thresholds) == result.Passed
		if isSound != (found.WrongAnswers == 0) || passed != isSound ||
			!isSound && 2*found.WrongAnswers < found.AnswersChecked {
			t.Errorf("%s: %+v, and the threshold is %+v", name, found, r.Thresholds)
		}
	}
}

func TestAServiceThatLagsIsStaleWithinItsSettleAndWrongBeyondIt(t *testing.T) {
	const lag = 60 * time.Millisecond
	for settle, want := range map[string]string{"1s": "stale", "0s": "wrong"} {
		var mu sync.Mutex
		arrived := map[string]time.Time{}
		service := &ledger{
			key: func(e entry, _ int) string {
				mu.Lock()
				defer mu.Unlock()
				if arrived[e.ID].IsZero() {
					arrived[e.ID] = time.Now()
				}
				return e.ID
			},
			shown: func(e entry) bool {
				mu.Lock()
				defer mu.Unlock()
				return time.Since(arrived[e.ID]) > lag
			},
		}
		_, r := runOwn(t, service.start(t), "players: 40", "players: 3", "weeks: 6", "weeks: 2", "ages: [1]",
			"ages: []",
			"name: service", "name: service\n    settle: "+settle)
		found := r.Variants[0].AllAnswers()
		if (found.StaleAnswers > 0) != (want == "stale") || (found.WrongAnswers > 0) != (want == "wrong") {
			t.Errorf("with settle %s its answers should be %s: %+v", settle, want, found)
		}
	}
}

// Few players at a high rate make many reads overlap a write.
func TestOnlyTheDesignsThatGoWrongGiveWrongAnswers(t *testing.T) {
	for _, name := range []string{"xp-designs", "xp-curve-change", "leaderboards", "profiles"} {
		for seed, players := range []units.Count{4, 60} {
			s := rough(builtin(t, name, store.Embedded, players, 2))
			s.Seed = uint64(7 + seed)
			s.Traffic.PerWeek = 2400 / players / 4
			s.Measure.Rate = 20_000
			s.Measure.Duration = 20 * units.Millisecond
			_, byName := run(t, s)
			caught := false
			for _, v := range byName {
				found := v.AllAnswers()
				caught = caught || found.WrongAnswers > 0
				if found.AnswersChecked == 0 || found.StaleAnswers > 0 ||
					v.Audit.PlayersWrong == 0 && v.Risk == "" && found.WrongAnswers > 0 {
					t.Errorf("%s with %d players, %s: %+v", name, players, v.Name, found)
				}
			}
			if hasWeakDesigns := name == "xp-designs" || name == "leaderboards"; hasWeakDesigns && !caught {
				t.Errorf("%s with %d players: no weak design gave a wrong answer", name, players)
			}
		}
	}
}

func TestAnswersAreCheckedInASearchForTheHighestRate(t *testing.T) {
	var watch timingWatch
	sound := listing(func(all []posted) []posted { return all })
	address := journal(t, func(all []posted, r *http.Request) string {
		if watch.isSearching.Load() {
			return asRows([]posted{})
		}
		return sound(all, r)
	})
	s, err := own(t, address, smallOwn("variants:", "saturation: {goal: 10ms, step: 1ms, max_rate: 20}\nvariants:")...)
	must(t, err)
	r, _ := watch.run(t, s)
	if v := r.Variants[0]; v.Read.WrongAnswers > 0 || v.Saturation.WrongAnswers == 0 {
		t.Errorf("only the search should have wrong answers: %+v, then %+v", v.Read.Answers, v.Saturation.Answers)
	}
}
