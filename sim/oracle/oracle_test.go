package oracle_test

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/uuid"

	"grind/service/xp"
	"grind/sim/oracle"
	"grind/sim/traffic"
)

func TestJudge(t *testing.T) {
	delivery := func(id byte, mini string, amount int64) traffic.Delivery {
		return traffic.Delivery{Event: traffic.Event{ID: uuid.UUID{id}, Mini: mini, Amount: amount}}
	}
	truth := oracle.Truth([]traffic.Delivery{
		delivery(1, "a", 3), delivery(2, "a", 3), delivery(1, "a", 3), delivery(3, "b", -2), delivery(4, "c", 0),
	})
	if got := truth.Judge(maps.All(map[string]int64{"a": 6, "b": -2})); got != nil {
		t.Errorf("a right answer has mistakes: %v", got)
	}
	got := truth.Judge(maps.All(map[string]int64{"a": 9, "ghost": 1}))
	want := []oracle.Mistake{{Mini: "a", Expected: 6, Actual: 9}, {Mini: "b", Expected: -2}, {Mini: "ghost", Actual: 1}}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestLevelsAgreeWithTheServicesCurve(t *testing.T) {
	for _, steps := range []oracle.Steps{{5}, {1, 3, 6, 10, 20}} {
		curve := xp.NewCurve(steps)
		for total := int64(-3); total < 200; total++ {
			seen, level := curve.At(total), steps.Level(total)
			if seen.Level != level || seen.XP != total-steps.Cost(level) {
				t.Fatalf("%v at %d: the curve says %+v, the oracle level %d from %d", steps, total, seen, level,
					steps.Cost(level))
			}
		}
	}
}

func TestTheOracleAndTheServiceShareNoCode(t *testing.T) {
	for packages, forbidden := range map[string]string{
		"grind/sim/oracle": "grind/service/xp", "grind/service/...": "grind/sim",
	} {
		imports, err := exec.CommandContext(t.Context(), "go", "list", "-deps", packages).Output()
		if err != nil || strings.Contains(string(imports), forbidden) {
			t.Errorf("%s must not import %s (%v)", packages, forbidden, err)
		}
	}
	// Of the other domains it may name the data that it judges, and nothing that does anything.
	data := []string{
		"leaderboard.Entry", "leaderboard.Submission", "leaderboard.LastPlays", "profile.Profile", "profile.List",
		"profile.Item", "profile.Change",
	}
	files, _ := filepath.Glob("*.go")
	for _, file := range files {
		text, _ := os.ReadFile(file)
		for _, name := range regexp.MustCompile(`\b(leaderboard|profile)\.[A-Z]\w*`).FindAllString(string(text), -1) {
			if !slices.Contains(data, name) && !strings.HasSuffix(file, "_test.go") {
				t.Errorf("%s uses %s", file, name)
			}
		}
	}
}
