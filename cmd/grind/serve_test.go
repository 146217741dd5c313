package main

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/google/uuid"
	"github.com/tidwall/gjson"

	"grind/serve/servetest"
	"grind/service/api"
	"grind/service/leaderboard"
	"grind/service/profile"
	"grind/service/xp"
	"grind/sim/traffic"
)

func startService(t *testing.T, args ...string) (url string, _ *exec.Cmd) {
	service := exec.CommandContext(t.Context(), "grind",
		append([]string{"serve", "--listen", "127.0.0.1:0"}, args...)...)
	said, _ := service.StderrPipe()
	if err := service.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = service.Wait() })
	lines := bufio.NewReader(said)
	line, _ := lines.ReadString('\n')
	go func() { _, _ = io.Copy(io.Discard, lines) }()
	url = regexp.MustCompile(`http://[\d.:]+`).FindString(line)
	if url == "" {
		t.Fatal(line)
	}
	return url, service
}

// writer is one player, who sends one kind of write after another, each worth more than the last.
type writer struct {
	name  string
	id    byte
	acked int64 // writes of each kind
}

func (w *writer) write(t *testing.T, client *api.Client, kind int) error {
	n := w.acked + 1
	id := uuid.UUID{w.id, byte(n >> 8), byte(n)}
	switch kind {
	case 0:
		return client.Grant(t.Context(), w.name, xp.Grant{ID: id, Mini: "m", Amount: 1, Time: traffic.Start}, 0)
	case 1:
		return client.Boards().Submit(t.Context(), leaderboard.Submission{
			ID: id, Track: "t", Player: w.name, Difficulty: "d", Instrument: "i", Score: 100 * n,
			PlayedAt: traffic.Start,
		})
	case 2:
		return client.Profiles().Change(t.Context(), w.name, profile.Change{ID: id, Pictures: 1})
	}
	return client.Profiles().Append(t.Context(), profile.List{Kind: profile.Encounters, Player: w.name, Name: "m"},
		profile.Item{ID: id, At: traffic.Start})
}

// stored returns how many of the writes of a kind the service has.
func (w *writer) stored(t *testing.T, client *api.Client, kind int) int64 {
	switch kind {
	case 0:
		totals, _ := client.Totals(t.Context(), w.name, nil)
		return totals.Of("m")
	case 1:
		own, _ := client.Boards().Around(t.Context(), leaderboard.NewBoard("t", "d", "i", nil), w.name, 0)
		return append(own, leaderboard.Entry{})[0].Score / 100
	case 2:
		found, _ := client.Profiles().Profile(t.Context(), w.name)
		return found.Pictures
	}
	items, _ := client.Profiles().Items(t.Context(), profile.List{Kind: profile.Encounters, Player: w.name, Name: "m"})
	return int64(len(items))
}

func TestKill9UnderLoadLosesNoAcknowledgedWrite(t *testing.T) {
	const kinds, kills = 4, 5
	data, writers := t.TempDir(), make([]writer, 8*kinds)
	for i := range writers {
		writers[i] = writer{name: strconv.Itoa(i), id: byte(i)}
	}
	for life := range kills + 1 {
		url, service := startService(t, "--data", data)
		client := servetest.Connect(t, url, "")
		for i := range writers {
			w := &writers[i]
			// the one in flight may have landed
			if has := w.stored(t, client, i%kinds); has != w.acked && has != w.acked+1 {
				t.Fatalf("after %d kills, player %d has %d of %d acknowledged writes of kind %d", life, i, has, w.acked,
					i%kinds)
			}
			if err := w.write(t, client, i%kinds); err != nil { // and it comes again
				t.Fatal(err)
			}
			w.acked++
			if w.stored(t, client, i%kinds) != w.acked {
				t.Fatalf("player %d's redelivery of kind %d did not count once", i, i%kinds)
			}
		}
		shown, _ := client.Boards().Page(t.Context(), leaderboard.NewBoard("t", "d", "i", nil), 0, leaderboard.Top)
		last, _ := client.Boards().Around(t.Context(), leaderboard.NewBoard("t", "d", "i", nil),
			shown[len(shown)-1].Player, 0)
		if len(shown) != len(writers)/kinds || !slices.Equal(last, shown[len(shown)-1:]) {
			t.Fatalf("after %d kills the board is %v, and its last player is told %v", life, shown, last)
		}
		if life == kills && runtime.GOOS != "windows" {
			_ = service.Process.Signal(syscall.SIGTERM)
			if service.Wait() != nil {
				t.Errorf("SIGTERM ended it with %v", service.ProcessState)
			}
			return
		}

		var acked atomic.Int64
		var load sync.WaitGroup
		for i := range writers {
			load.Go(func() {
				for w := &writers[i]; w.write(t, client, i%kinds) == nil; w.acked++ {
					if acked.Add(1) == 1500 {
						_ = service.Process.Kill()
					}
				}
			})
		}
		load.Wait()
		_ = service.Process.Kill()
		if service.Wait() == nil || acked.Load() < 1500 {
			t.Fatalf("the load stopped after %d writes", acked.Load())
		}
	}
}

func TestStockK6PlaysAnExportAndTheAuditChecksWhatItWrote(t *testing.T) {
	if _, err := exec.LookPath("k6"); err != nil && os.Getenv("CI") != "" {
		t.Fatal("CI needs k6 on the PATH")
	} else if err != nil {
		t.Skip("no k6 on the PATH")
	}
	t.Setenv("K6_NO_USAGE_REPORT", "true")
	t.Setenv(api.TokenVariable, "0123456789abcdef")
	exits := func(want int, program string, args ...string) string {
		t.Helper()
		said, err := exec.CommandContext(t.Context(), program, args...).CombinedOutput()
		if exitCode(err) != want {
			t.Fatalf("%s %q: %v, want exit code %d\n%s", program, args, err, want, said)
		}
		return string(said)
	}
	k6 := func(want int, dir string, args ...string) string {
		return exits(want, "k6", append([]string{
			"run", "--quiet", "--address", "127.0.0.1:0", filepath.Join(dir, "script.js"),
		}, args...)...)
	}
	right, _ := startService(t, "--simulation", "--data", t.TempDir())
	wrong, _ := startService(t, "--simulation", "--store", "memory", "--design", "append")

	const awkward = "</script>`${fail()}`\"'\\/.$"
	for scenario, players := range map[string]string{"xp-rollups": "1", "leaderboards": "40", "profiles": "15"} {
		dir, out := t.TempDir(), t.TempDir()
		traffic := []string{scenario, "--players", players, "--weeks", "1", "--prefix", awkward, "--store", right}
		exits(0, "grind", append([]string{"export", "k6", "--rate", "400", "--out", dir}, traffic...)...)
		if plan, _ := os.ReadFile(filepath.Join(dir, "plan.json")); gjson.GetBytes(plan,
			"deliveries").Int() >= gjson.GetBytes(plan, "users").Int() {
			t.Fatalf("%s needs a user for each delivery, or k6 drops some on a busy machine: %s", scenario, plan)
		}
		exits(99, "grind", append([]string{"audit", "--out", t.TempDir()}, traffic...)...) // nothing is there yet
		k6(0, dir)
		exits(0, "grind", append([]string{"audit", "--out", out}, traffic...)...)
		saved, _ := os.ReadFile(filepath.Join(out, "result.json"))
		if audit := gjson.GetBytes(saved, "variants.0.audit"); audit.Get("players_checked").Raw != players ||
			audit.Get("basis").Str != "measured" {
			t.Errorf("%s: %s", scenario, audit.Raw)
		}
		if scenario != "leaderboards" {
			continue
		}

		// k6 sees nothing amiss with a design that is wrong. The audit does.
		k6(0, dir, "-e", "GRIND_URL="+wrong)
		if said := exits(99, "grind", append([]string{"audit", "--out", t.TempDir()},
			append(traffic[:len(traffic)-1], wrong)...)...); !strings.Contains(said, "every score is a row") {
			t.Error(said)
		}
		// And its own thresholds can fail.
		data, _ := os.ReadFile(filepath.Join(dir, "deliveries.jsonl"))
		_ = os.WriteFile(filepath.Join(dir, "deliveries.jsonl"),
			[]byte(strings.Replace(string(data), `"score\":`, `"score\":-`, 1)), 0o600)
		if said := k6(99, dir); !strings.Contains(said, "checks, deliveries_acknowledged") {
			t.Error(said)
		}
	}
}
