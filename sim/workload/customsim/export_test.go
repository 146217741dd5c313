package customsim_test

import (
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"grind/input"
	"grind/reports/result"
	"grind/sim"
	"grind/sim/k6"
)

const exportedTraffic = "traffic: {players: 20, weeks: 1, per_week: 10, delivery: {late: 10%, duplicates: 10%}}\n" +
	sumOfAmounts

func export(t *testing.T, url, text string) (dir string, _ *k6.Plan) {
	dir = t.TempDir()
	plan, err := sim.ExportK6(t.Context(), load(t, url, text), sim.Options{}, dir)
	must(t, err)
	return dir, plan
}

// runK6 gives stock k6 no environment but that named.
func runK6(t *testing.T, dir string, environment ...string) (said string, _ error) {
	if _, err := exec.LookPath("k6"); err != nil && os.Getenv("CI") == "" {
		t.Skip("no k6 on the PATH")
	}
	command := exec.CommandContext(t.Context(), "k6", "run", "--quiet", "--address", "127.0.0.1:0",
		filepath.Join(dir, k6.ScriptFile))
	command.Env = append([]string{"K6_NO_USAGE_REPORT=true", "HOME=" + t.TempDir()}, environment...)
	output, err := command.CombinedOutput()
	return string(output), err
}

func audit(t *testing.T, url, text string) result.Audit {
	r, err := sim.Run(t.Context(), load(t, url, text), sim.Options{AuditOnly: true})
	must(t, err)
	return r.Variants[0].Audit
}

func TestK6PlaysAnOwnDesignWhoseSecretsStayOutOfItsFiles(t *testing.T) {
	const fromEnvironment, typed = `s3cret "quoted" & \ more`, "typed-credential-123"
	t.Setenv("WALLET_KEY", fromEnvironment)
	text := exportedTraffic + "measure: {rate: 400, reads_per_write: 1}\nvariants:" + variant("wallet",
		`headers: {Authorization: "Bearer `+typed+`"}`, readBalance,
		`write: [{post: "/once?player={player}&key=${WALLET_KEY}", `+
			`json: {id: ":event_id", amount: ":amount", key: "${WALLET_KEY}", big: 9007199254740993}}]`)
	var writes atomic.Int64
	guarded := func(isLost func(write int64) bool) string {
		return (&wallet{intercept: func(w http.ResponseWriter, r *http.Request) bool {
			if r.Header.Get("Authorization") != "Bearer "+typed {
				w.WriteHeader(http.StatusUnauthorized)
				return true
			}
			if r.Method != http.MethodPost {
				return false
			}
			body, _ := io.ReadAll(r.Body)
			r.Body = io.NopCloser(strings.NewReader(string(body)))
			if r.URL.Query().Get("key") != fromEnvironment ||
				!strings.HasSuffix(string(body), `"key":"s3cret \"quoted\" & \\ more","big":9007199254740993}`) {
				t.Errorf("the service was sent %s with %s", r.URL, body)
			}
			return isLost(writes.Add(1))
		}}).start(t)
	}
	sound := guarded(func(int64) bool { return false })
	lossy := guarded(func(write int64) bool { return write%20 == 0 })

	dir, plan := export(t, sound, text)
	files, _ := filepath.Glob(filepath.Join(dir, "*"))
	for _, file := range files {
		if saved, _ := os.ReadFile(file); strings.Contains(string(saved), "s3cret") ||
			strings.Contains(string(saved), typed) {
			t.Errorf("%s has a secret", file)
		}
	}
	if before := audit(t, sound, text); before.PlayersWrong < 15 || writes.Load() > 0 {
		t.Errorf("before k6, %d players are wrong and the service has had %d writes", before.PlayersWrong,
			writes.Load())
	}
	if said, err := runK6(t, dir); err == nil ||
		!strings.Contains(said, "not set: GRIND_SECRET_AUTHORIZATION, WALLET_KEY") {
		t.Errorf("with no secrets k6 gave %v:\n%s", err, said)
	}

	for url, isSound := range map[string]bool{sound: true, lossy: false} {
		writes.Store(0)
		said, err := runK6(t, dir, "GRIND_URL="+url, "GRIND_SECRET_AUTHORIZATION="+typed, "WALLET_KEY="+fromEnvironment)
		if err != nil || writes.Load() != plan.Deliveries {
			t.Fatalf("k6 made %d of %d writes, and gave %v:\n%s", writes.Load(), plan.Deliveries, err, said)
		}
		if after := audit(t, url, text); (after.PlayersWrong == 0) != isSound || after.PlayersChecked != 20 {
			t.Errorf("a service that is sound (%t) has %+v", isSound, after)
		}
	}
}

func TestK6FollowsARampAndASpike(t *testing.T) {
	t.Parallel()
	var mu sync.Mutex
	var arrivals []time.Time
	url := (&wallet{intercept: func(_ http.ResponseWriter, r *http.Request) bool {
		mu.Lock()
		defer mu.Unlock()
		if r.Method == http.MethodPost {
			arrivals = append(arrivals, time.Now())
		}
		return false
	}}).start(t)
	dir, plan := export(t, url, "traffic: {players: 18, weeks: 1, per_week: 10}\n"+sumOfAmounts+
		"measure: {rate: 40, reads_per_write: 1, workers: 16, duration: 3s, "+
		"ramp: {from: 0.2, to: 1}, spikes: [{at: 2s, lasts: 500ms, times: 16}]}\n"+
		"variants:"+variant("wallet", writeOnce, readBalance))
	if said, err := runK6(t, dir); err != nil || int64(len(arrivals)) != plan.Deliveries {
		t.Fatalf("k6 made %d of %d writes, and gave %v:\n%s", len(arrivals), plan.Deliveries, err, said)
	}
	// At the plain rate, 20 deliveries a second, k6 would have stopped short of them all. A busy machine can make any
	// request late, so the ramp is shown only by their not coming early: it takes two seconds over the first 18.
	if plan.Deliveries <= 20*plan.Seconds {
		t.Errorf("%d deliveries in %d s need no spike", plan.Deliveries, plan.Seconds)
	}
	if took := arrivals[17].Sub(arrivals[0]); took < time.Second {
		t.Errorf("the first 18 deliveries took %s", took)
	}
}

func TestWhatCannotBeKnownBeforehandIsNotExported(t *testing.T) {
	for _, c := range []struct{ variants, want string }{
		{variant("a", writeOnce, readBalance, "\n    "+safeJob), "wallet.yaml:6: a job cannot be exported"},
		{
			variant("a", readBalance, "write: ["+pending+",\n    {post: /add, json: {amount: \":fresh.amount\"}}]"),
			"wallet.yaml:6: this step depends on a reply",
		},
		{variant("a", writeOnce, `read: [{get: "/{day}", each: day, until: 1}]`), "wallet.yaml:5: this step depends"},
		{variant("a", writeOnce, readBalance) + variant("b", writeOnce, readTotal), "choose one with --designs"},
	} {
		dir := t.TempDir()
		_, err := sim.ExportK6(t.Context(), load(t, "http://127.0.0.1:1", exportedTraffic+"variants:"+c.variants),
			sim.Options{}, dir)
		if left, _ := os.ReadDir(dir); !input.IsBad(err) || !strings.Contains(err.Error(), c.want) || len(left) > 0 {
			t.Errorf("want %q and no files, got %v and %d", c.want, err, len(left))
		}
	}
}
