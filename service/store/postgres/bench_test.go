//go:build databases

package postgres_test

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"grind/reports/result"
	"grind/scenarios"
	"grind/service/store"
	"grind/service/store/postgres"
	"grind/sim/progress"
	"grind/sim/traffic"
	"grind/sim/workload"
	"grind/sim/workload/xpsim"
	"grind/units"
)

// emptyLedger is a week of traffic for the design ledger, and a fresh schema for it.
func emptyLedger(b *testing.B, players units.Count) (_ *xpsim.Workload, _ *postgres.Server, namespace string) {
	s := small(b, "xp-rollups", players, 1, scenarios.Overrides{Store: store.Postgres, Designs: []string{"ledger"}})
	w, err := xpsim.New(s, traffic.NewGenerator(s.Traffic, s.Seed))
	must(b, err)
	server, namespace := create(b, w.StoreSpec(0).Schemas...)
	w.Attach(workload.Backend{Database: server, Stored: []int{0}})
	return w, server, namespace
}

// insertSingly returns the rows a second that so many connections of the bare driver insert, with the same vacuum
// afterwards as a load has.
func insertSingly(b *testing.B, players units.Count, connections int, synchronousCommit string) float64 {
	w, server, namespace := emptyLedger(b, players)
	pool, err := pgxpool.New(b.Context(), fmt.Sprintf("%s?pool_max_conns=%d&search_path=%s&synchronous_commit=%s",
		sharedURL(), connections, namespace, synchronousCommit))
	must(b, err)
	defer pool.Close()
	source := w.Traffic()
	var rows atomic.Int64
	began := time.Now()
	must(b, workload.EachHistory(b.Context(), connections, source, units.Forever,
		func(ctx context.Context, _, player int, history []traffic.Delivery) (err error) {
			for _, d := range history {
				if err == nil && !d.Repeat {
					rows.Add(1)
					_, err = pool.Exec(ctx, "INSERT INTO ledger VALUES ($1, $2, $3, $4, $5)",
						source.Name(player), d.Time.UTC(), [16]byte(d.ID), d.Mini, d.Amount)
				}
			}
			return err
		}))
	must(b, server.Commit(b.Context()))
	must(b, server.Settle(b.Context()))
	return float64(rows.Load()) / time.Since(began).Seconds()
}

// BenchmarkBackfill loads a ledger by COPY, and again with single inserts at their best concurrency.
func BenchmarkBackfill(b *testing.B) {
	w, _, _ := emptyLedger(b, 20_000)
	began := time.Now()
	must(b, w.Backfill(b.Context(), 0, 0, progress.Unshown))
	inBulk := float64(w.Target(0).Rows.All) / time.Since(began).Seconds()
	b.ReportMetric(inBulk, "rows/s")
	for _, synchronousCommit := range []string{"on", "off"} {
		best := 0.0
		for _, connections := range []int{4, 16, 64, 128} {
			rate := insertSingly(b, 1000, connections, synchronousCommit)
			b.Logf("synchronous_commit=%s, %d connections: %.0f rows/s", synchronousCommit, connections, rate)
			best = max(best, rate)
		}
		b.ReportMetric(inBulk/best, "x-inserts-with-commit-"+synchronousCommit)
	}
}

const flatOutScenario = `
traffic: {players: 1000, weeks: 1, per_week: 5, fields: {amount: {int: [1, 100]}}}
expect: {latest: amount}
measure: {ages: [], rate: 500k, duration: 1s, workers: 32, reads_per_write: 1000}
variants:
  - name: own
    schema: ["CREATE TABLE totals (player text PRIMARY KEY, amount bigint, occurred_at timestamptz)"]
    write:
      - INSERT INTO totals VALUES (:player, :amount, :occurred_at) ON CONFLICT (player) DO UPDATE
        SET amount = excluded.amount, occurred_at = excluded.occurred_at WHERE excluded.occurred_at > totals.occurred_at
    read: ["SELECT amount, occurred_at FROM totals WHERE player = :player"]
`

// onOneCore runs a whole process, and returns what it printed and its seconds of CPU.
func onOneCore(b *testing.B, command ...string) (string, float64) {
	process := exec.CommandContext(b.Context(), "taskset", append([]string{"-c", "0"}, command...)...)
	said, err := process.CombinedOutput()
	if err != nil {
		b.Fatalf("%s: %v: %s", command[0], err, said)
	}
	return string(said), (process.ProcessState.UserTime() + process.ProcessState.SystemTime()).Seconds()
}

// BenchmarkPeers has grind and pgbench take turns at reading single rows flat out, over 32 connections. Each is on one
// core, with the server on the other. pgbench must be on the PATH.
func BenchmarkPeers(b *testing.B) {
	dir := b.TempDir()
	grind := filepath.Join(dir, "grind")
	must(b, exec.CommandContext(b.Context(), "go", "build", "-o", grind, "grind/cmd/grind").Run())
	host := shared.URL().Hosts[0] // the container's own address, so that Docker's proxy takes no core
	url := "postgres://postgres@" + host + "/postgres?sslmode=disable"
	containers, _ := onOneCore(b, "docker", "ps", "-q", "--filter", "publish="+
		strings.TrimPrefix(shared.Published()[0], "127.0.0.1:"))
	onOneCore(b, "docker", "update", "--cpuset-cpus", "1", strings.TrimSpace(containers))
	onOneCore(b, "pgbench", "--initialize", "--quiet", url)
	for range 3 {
		_, ours := onOneCore(b, grind, "run", saved(b, "own.yaml", flatOutScenario), "--store", url,
			"--out", filepath.Join(dir, "out"), "--overwrite")
		r, err := result.Open(filepath.Join(dir, "out"))
		must(b, err)
		said, theirs := onOneCore(b, "pgbench", "-S", "-M", "prepared", "-c", "32", "-T", "10", url)
		reads, err := strconv.ParseFloat(regexp.MustCompile(`processed: (\d+)`).FindStringSubmatch(said)[1], 64)
		must(b, err)
		requests := float64(r.Variants[0].Read.Count + r.Variants[0].Write.Count)
		b.Logf("grind %.0f and pgbench %.0f a CPU-second: %.2fx", requests/ours, reads/theirs,
			requests/ours/(reads/theirs))
	}
}
