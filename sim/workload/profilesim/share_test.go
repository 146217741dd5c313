package profilesim

import (
	"bytes"
	"encoding/gob"
	"testing"

	"github.com/google/go-cmp/cmp"

	"grind/sim/traffic"
)

func TestGatheredSharesReportWhatOneProcessDoes(t *testing.T) {
	for workers := 2; workers <= 4; workers++ {
		s := smallScenario(uint64(workers))
		s.Traffic.Players = 50 // so that only a sample of the reads is counted
		alone := newWorkload(t, s, 0, 1)
		must(t, alone.Simulate(t.Context(), ignoreProgress))
		whole := newWorkload(t, s, 0, 1)
		for worker := range workers {
			part := newWorkload(t, s, worker, workers)
			must(t, part.Simulate(t.Context(), ignoreProgress))
			var sent bytes.Buffer
			must(t, part.Send(gob.NewEncoder(&sent)))
			must(t, whole.Gather(gob.NewDecoder(&sent), traffic.Divide(whole.Traffic(), worker, workers)))
		}
		if diff := cmp.Diff(report(t, alone), report(t, whole)); diff != "" {
			t.Errorf("%d workers: %s", workers, diff)
		}
	}
}

func TestOnlyTheFirstWorkerBuildsTheIndex(t *testing.T) {
	s := smallScenario(1)
	s.Variants[1].BuildIndex = true
	for worker := range 2 {
		if builds := newWorkload(t, s, worker, 2).variants[1].BuildIndex; builds != (worker == 0) {
			t.Errorf("worker %d builds it: %t", worker, builds)
		}
	}
}
