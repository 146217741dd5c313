//go:build databases

package integration

import (
	"bufio"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"grind/service/store"
)

func TestCtrlCRemovesTheContainers(t *testing.T) {
	onLastStore(t, func(t *testing.T, name store.Address) {
		for _, step := range []string{"Starting", "Simulating"} {
			t.Run(step, func(t *testing.T) {
				leavesNothing(t)
				out := t.TempDir()
				run := program(t, "run", "--store", string(name), "--keep", "--out", out)
				progress, _ := run.StderrPipe()
				must(t, run.Start())
				said := ""
				for lines := bufio.NewScanner(progress); lines.Scan(); {
					said += lines.Text() + "\n"
					if strings.HasPrefix(lines.Text(), step) {
						must(t, run.Process.Signal(os.Interrupt))
					}
				}
				code := exitCode(run.Wait())
				saved, _ := os.ReadFile(filepath.Join(out, "result.json"))
				if code != 130 || !gjson.GetBytes(saved, "partial").Bool() ||
					!strings.Contains(said, "players (--players)") {
					t.Errorf("exit code %d after:\n%s", code, said)
				}
			})
		}
	})
}

func TestAnImageThatCannotBePulledOrDoesNotStart(t *testing.T) {
	leavesNothing(t)
	name := stores()[0]
	other := store.Address(store.Mongo)
	if name == store.Mongo {
		other = store.Cassandra
	}
	for want, args := range map[string][]string{
		"cannot pull": {"--store", string(name), "--image", "127.0.0.1:1/nothing"},
		"starting":    {"--store", string(other), "--image", specOf(name).Image}, // another server's
	} {
		if other == store.Cassandra && want == "starting" {
			continue // MongoDB would start, and be waited for
		}
		said, err := program(t, append([]string{"run", "--out", t.TempDir()}, args...)...).CombinedOutput()
		if exitCode(err) != 1 || !strings.Contains(string(said), "grind: "+want) {
			t.Errorf("%v: %s", err, said)
		}
	}
}

func TestReplayOnAServer(t *testing.T) {
	onEachStore(t, func(t *testing.T, name store.Address) {
		for design, total := range map[string]int64{"rollup": 9, "rollup-safe": 12, "percent": 12} {
			seen, err := program(t, "replay", "../docs/examples/late-win.csv", "--json", "--design", design, "--store",
				urlOf(sharedCluster(t, name))).Output()
			if got := gjson.GetBytes(seen, "players.Andy.Gnoll Brute.total").Int(); err != nil || got != total {
				t.Errorf("%s: %d XP, want %d: %v", design, got, total, err)
			}
		}
	})
}
