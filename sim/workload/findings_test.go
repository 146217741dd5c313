package workload_test

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"math/rand/v2"
	"reflect"
	"testing"

	"grind/reports/result"
	"grind/sim/workload"
)

type lost int64

func (l lost) Plus(other lost) lost { return l + other }

type findings = workload.Findings[lost, string]

// auditPlayer finds two players in three wrong. The player is the given number among a worker's own.
func auditPlayer(f *findings, player, number int) {
	name := fmt.Sprintf("p%05d", player)
	if player%3 == 0 {
		f.AddRight()
		return
	}
	f.AddSuspect(number, name, lost(player))
	f.Add(0, 0, 0, result.Example{Cause: result.Cause(fmt.Sprint(player % 4)), Player: name})
}

func TestFindingsAreTheSameHoweverPlayersAreShared(t *testing.T) {
	const players = 3 * workload.MaxSuspects
	var whole findings
	for player := range players {
		auditPlayer(&whole, player, player)
	}
	if whole.PlayersChecked != players || whole.PlayersWrong != 2*workload.MaxSuspects || len(whole.Examples) != 4 ||
		len(whole.Suspects) != workload.MaxSuspects || whole.Suspects[2].Answer != "p00004" {
		t.Fatalf("one process finds %+v", whole.Audit(result.Simulated))
	}
	for workers := 1; workers <= 5; workers++ {
		random := rand.New(rand.NewPCG(1, uint64(workers)))
		var merged findings
		target := []*workload.Target{{}}
		for _, worker := range random.Perm(workers) {
			first := worker * players / workers
			end := (worker + 1) * players / workers
			var part findings
			for _, number := range random.Perm(end - first) {
				auditPlayer(&part, first+number, number)
			}
			own := &workload.Target{}
			own.Entries.Store(int64(end - first))
			var sent bytes.Buffer
			if err := workload.SendCounts(gob.NewEncoder(&sent), []*workload.Target{own}, &part); err != nil {
				t.Fatal(err)
			}
			received, err := workload.GatherCounts[*findings](gob.NewDecoder(&sent), target)
			if err != nil {
				t.Fatal(err)
			}
			merged.Merge(received, first)
		}
		if !reflect.DeepEqual(&merged, &whole) || target[0].Entries.Load() != players {
			t.Errorf("%d workers find %+v, and %d entries", workers, merged.Audit(""), target[0].Entries.Load())
		}
	}
}
