//go:build databases

package valkey_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/google/uuid"

	"grind/service/leaderboard"
	"grind/service/store"
	"grind/sim"
	"grind/sim/workload"
)

// BenchmarkBackfill sets a run's bulk load beside single submissions, at the best of several concurrencies. Those are
// pipelined too, by the driver.
func BenchmarkBackfill(b *testing.B) {
	const submissions = 100_000
	cluster := startOwn(b, specOf(store.Valkey))
	loaded := run(b, boardsOn(b, urlOf(cluster), "sorted-set", 30_000), sim.Options{}).Variants[0].Loaded
	bulk := float64(loaded.Entries) / loaded.Seconds

	kind := leaderboard.KindCalled("sorted-set")
	var single float64
	for _, callers := range []int{16, 64, 256, 1024} {
		service := leaderboard.NewService(kind.Design, create(b, cluster, leaderboard.Schema(kind.Tables)).Boards(0))
		began := time.Now()
		must(b, workload.InParallel(b.Context(), callers, submissions, func(ctx context.Context, _, i int) error {
			return service.Submit(ctx, leaderboard.Submission{
				ID: uuid.UUID{byte(i), byte(i >> 8), byte(i >> 16)}, Track: fmt.Sprint("track", i%100),
				Player: fmt.Sprint("player", i%15_000), Difficulty: "expert", Instrument: "guitar", Score: int64(i),
			})
		}))
		single = max(single, submissions/time.Since(began).Seconds())
	}
	b.ReportMetric(bulk, "bulk/s")
	b.ReportMetric(single, "single/s")
	b.ReportMetric(bulk/single, "times")
}
