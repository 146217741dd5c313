package customsim_test

import (
	"fmt"
	"net/http"
	"slices"
	"sync"
	"testing"

	"grind/reports/result"
)

// weekWith has no duplicates, so that only a fault can deliver an event twice. It takes about two seconds to play.
func weekWith(seed int, faults string) string {
	return fmt.Sprintf(`seed: %d
traffic: {players: 10, weeks: 1, per_week: 12, fields: {amount: {int: [1, 100000]}}, delivery: {late: 10%%, max: 1d}}
measure: {rate: 120, reads_per_write: 1}
faults: [%s]
`, seed, faults)
}

const sumOfAmounts = "expect: {sum: amount}\n"

func wantRight(t *testing.T, r *result.Result, v *result.Variant) {
	t.Helper()
	if v.Audit.PlayersWrong > 0 || v.Audit.PlayersChecked != r.Traffic.Players ||
		v.Loaded.Entries != r.Traffic.Entries {
		t.Errorf("%s is sound, but has %d of %d entries, and %+v", v.Name, v.Loaded.Entries, r.Traffic.Entries, v.Audit)
	}
}

func wantCaught(t *testing.T, v *result.Variant, cause result.Cause) {
	t.Helper()
	if v.Audit.PlayersWrong == 0 || *v.Audit.Extra == 0 ||
		!slices.ContainsFunc(v.Audit.Examples, func(e result.Example) bool { return e.Cause == cause }) {
		t.Errorf("%s should be caught for %s, and has %+v", v.Name, cause, v.Audit)
	}
}

func TestLostRepliesCatchOnlyAWriteThatIsNotSafeToRepeat(t *testing.T) {
	for seed, kind := range []string{"lose-replies", "reset", "delay"} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			r := run(t, new(wallet).start(t), weekWith(seed, "{do: "+kind+", at: 1d, lasts: 600ms}")+sumOfAmounts+
				"variants:"+variant("once", writeOnce, readBalance)+variant("always", writeAlways, readBalance)+
				variant("one-job-at-a-time", writeOnce, readBalance, unsafeJob))
			once := &r.Variants[0]
			always := &r.Variants[1]
			rollup := &r.Variants[2]
			wantRight(t, r, once)
			if once.Read.RowsPerRead == nil || *once.Read.RowsPerRead != 1 || once.Cost == nil {
				t.Errorf("a read has one row, but the costs are %+v and %+v", once.Read, once.Cost)
			}
			if kind == "delay" { // which makes a run of the job last longer than its period
				for _, v := range []*result.Variant{always, rollup} {
					// unless the machine stalls
					if fared := v.UnderFaults; fared.Redeliveries+fared.JobVisitsFailed == 0 {
						wantRight(t, r, v)
					}
				}
				return
			}
			wantCaught(t, always, result.Redelivery)
			if once.UnderFaults.Redeliveries == 0 {
				t.Error("no write of the sound design was delivered again")
			}
		})
	}
}

func TestFaultsOfTheJobCatchOnlyAJobThatIsNotSafe(t *testing.T) {
	for seed, kind := range []string{"crash-job", "double-job", "skew"} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			const often = "period: 6h"
			r := run(t, new(wallet).start(t), weekWith(seed+10, "{do: "+kind+", at: 0s, lasts: 2s}")+sumOfAmounts+
				"variants:"+variant("safe", writeOnce, readBalance, safeJob, often)+
				variant("right-once-rolled", writeOnce, readTotal, safeJob)+
				variant("unsafe", writeOnce, readBalance, unsafeJob, often))
			wantRight(t, r, &r.Variants[0])
			wantRight(t, r, &r.Variants[1])
			if job := r.Variants[0].Job; job.Visits == 0 || job.RoundTrips != 2*job.Visits {
				t.Errorf("the job's costs are %+v", job)
			}
			if unsafe := &r.Variants[2]; kind != "skew" {
				wantCaught(t, unsafe, result.UnsafeJob)
			} else if unsafe.UnderFaults.JobVisitsFailed == 0 {
				wantRight(t, r, unsafe)
			}
		})
	}
}

// The service counts an event's life from the :now of the first attempt that reaches it, and half of them do not.
func TestAWindowAllowsForAttemptsThatMayNotHaveLanded(t *testing.T) {
	for seed := range 2 {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			var mu sync.Mutex
			posts := 0
			service := &wallet{intercept: func(w http.ResponseWriter, r *http.Request) bool {
				mu.Lock()
				defer mu.Unlock()
				if r.Method == http.MethodPost {
					posts++
				}
				isDropped := r.Method == http.MethodPost && posts%2 == 0
				if isDropped {
					w.WriteHeader(http.StatusServiceUnavailable)
				}
				return isDropped
			}}
			r := run(t, service.start(t), weekWith(seed+20, "{do: lose-replies, at: 2d, lasts: 800ms}")+
				"expect: {sum: amount, within: 4d}\nvariants:"+variant("recent", writeOnce, readRecent)+
				variant("never-expires", writeOnce, `read: [{get: "/balance?player={player}&since={since}"}]`))
			wantRight(t, r, &r.Variants[0])
			if r.Variants[1].Audit.PlayersWrong < r.Traffic.Players/2 {
				t.Errorf("a design that keeps old events has %+v", r.Variants[1].Audit)
			}
		})
	}
}

func TestAPassingFailureDoesNotEndTheTrialOfADesign(t *testing.T) {
	for _, status := range []int{http.StatusServiceUnavailable, http.StatusRequestTimeout} {
		var failed sync.Map
		service := &wallet{intercept: func(w http.ResponseWriter, r *http.Request) bool {
			_, hasFailed := failed.LoadOrStore(r.URL.Path, true)
			if !hasFailed {
				w.WriteHeader(status)
			}
			return !hasFailed
		}}
		r := run(t, service.start(t), "traffic: {players: 5, weeks: 1, per_week: 5}\nmeasure: {duration: 20ms}\n"+
			sumOfAmounts+"variants:"+variant("safe", writeOnce, readBalance, safeJob))
		wantRight(t, r, &r.Variants[0])
		if retries := r.Variants[0].Loaded.Retries; retries != 4 {
			t.Errorf("each of four paths gave one %d, and there were %d retries", status, retries)
		}
	}
}
