package boardsim_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"grind/reports/result"
	"grind/scenarios"
	"grind/service/leaderboard"
	"grind/sim"
	"grind/sim/workers/teamtest"
	"grind/units"
)

func TestAFileWithSparseBoardsAndHugeScoresIsAuditedExactly(t *testing.T) {
	const plays, players = 900, 40
	random := rand.New(rand.NewPCG(7, 8))
	text := new(strings.Builder)
	text.WriteString("id,player,track,difficulty,score,played_at\n")
	type place struct{ player, board string }
	boards := map[string]bool{}
	places := map[place]bool{}
	replayers := map[string]bool{}
	for i := range plays {
		at := place{
			player: fmt.Sprint("Zoë ", random.IntN(players)),
			board:  fmt.Sprintf("a/b %d,level %d", random.IntN(150), random.IntN(3)),
		}
		if places[at] {
			replayers[at.player] = true
		}
		boards[at.board], places[at] = true, true
		when := time.Date(2026, 1, 5, 0, 20*i, 0, 0, time.UTC).Format(time.RFC3339)
		fmt.Fprintf(text, "00000000-0000-4000-8000-%012d,%s,%s,%d,%s\n", i, at.player, at.board,
			random.Int64N(leaderboard.MaxScore), when)
	}
	path := filepath.Join(t.TempDir(), "scores.csv")
	must(t, os.WriteFile(path, []byte(text.String()), 0o600))
	load := func(store string) *scenarios.Scenario {
		s, err := scenarios.Load("leaderboards", scenarios.Overrides{
			Events: path, Store: store, Duration: new(20 * units.Millisecond),
		})
		must(t, err)
		return s
	}

	stored, err := sim.Run(t.Context(), load(scenarios.Embedded), sim.Options{})
	must(t, err)
	shared, err := teamtest.Team{Workers: 3}.Run(t, load(scenarios.Memory))
	must(t, err)
	for _, r := range []*result.Result{stored, shared} {
		for _, v := range r.Variants {
			var ghosts, wrong int
			if v.Design == "append" {
				ghosts, wrong = plays-len(places), len(replayers)
			}
			if a := v.Audit; a.BoardsChecked != int64(len(boards)) || a.Ghosts != int64(ghosts) ||
				a.PlayersWrong != int64(wrong) || v.Loaded.Entries != plays {
				t.Errorf("%s on %s: %d players are wrong, not %d; %+v", v.Name, v.Store, a.PlayersWrong, wrong,
					a.BoardAudit)
			}
		}
	}
}
