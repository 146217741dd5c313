//go:build databases

package integration

import (
	"flag"
	"fmt"
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tidwall/gjson"
	"github.com/valyala/fasthttp"

	"grind/reports/result"
	"grind/service/store"
)

// Every generator here is a whole process, from its start to its report.
// They take turns, and each figure is the median.
var peerTurns = flag.Int("peer-turns", 3, "how many turns each generator has")

// spent is what a command took.
type spent struct{ cpu, seconds float64 }

func timed(b *testing.B, dir, line string) spent {
	command := exec.CommandContext(b.Context(), "sh", "-c", line)
	command.Dir = dir
	command.Env = append(os.Environ(), "K6_NO_USAGE_REPORT=true",
		"PATH="+filepath.Dir(program(b).Path)+":"+os.Getenv("PATH"))
	began := time.Now()
	if said, err := command.CombinedOutput(); err != nil {
		b.Fatalf("%s: %v: %s", line, err, said)
	}
	return spent{
		(command.ProcessState.UserTime() + command.ProcessState.SystemTime()).Seconds(), time.Since(began).Seconds(),
	}
}

func folderWith(b *testing.B, files map[string]string) string {
	dir := b.TempDir()
	for name, text := range files {
		must(b, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	return dir
}

// figures is each turn's, by generator.
type figures map[string][]float64

func (f figures) add(generator string, value float64) { f[generator] = append(f[generator], value) }

// report gives each generator's figure, and grind's as a multiple of it.
func (f figures) report(b *testing.B, unit string) {
	median := func(all []float64) float64 { return slices.Sorted(slices.Values(all))[len(all)/2] }
	for _, name := range slices.Sorted(maps.Keys(f)) {
		var ratios []float64
		for turn, value := range f[name] {
			ratios = append(ratios, f["grind"][turn]/value)
		}
		fmt.Printf("%-28s %-8s %9.0f %-16s grind has %.2fx (%.2f to %.2f)\n", b.Name(), name, median(f[name]), unit,
			median(ratios), slices.Min(ratios), slices.Max(ratios))
	}
}

// flatOutScenario offers far more than can be sent, nearly all of it reads.
const flatOutScenario = `
traffic: {players: 1000, weeks: 1, per_week: 5, fields: {amount: {int: [1, 100]}}}
expect: {sum: amount}
measure: {ages: [], rate: %s, duration: 1s, workers: %d, reads_per_write: 1000}
variants:
`

// BenchmarkPeersOnHTTP has each generator on one core, with 64 connections to a trivial server on the other, which
// counts the requests.
// grind and k6 fill in a player, and read each answer's JSON.
// The others, and a bare k6, repeat one request and read nothing.
func BenchmarkPeersOnHTTP(b *testing.B) {
	var served atomic.Int64
	listener, err := new(net.ListenConfig).Listen(b.Context(), "tcp", "127.0.0.1:0")
	must(b, err)
	defer func() { _ = listener.Close() }()
	go func() {
		_ = fasthttp.Serve(listener, func(c *fasthttp.RequestCtx) {
			served.Add(1)
			c.SuccessString("application/json", `{"amount":12}`)
		})
	}()
	url := "http://" + listener.Addr().String()
	dir := folderWith(b, map[string]string{
		"own.yaml": fmt.Sprintf(flatOutScenario, "1M", 64) + `  - {name: own, store: "` + url +
			`", read: [{get: "/wallet/{player}"}],
      write: [{post: "/wallet/{player}", json: {id: ":event_id", amount: ":amount"}}]}`,
		"k6.js": `import http from "k6/http"; import { check } from "k6";
      export const options = { systemTags: ["status"] };
      export default function () { check(http.get("` + url +
			`/wallet/p" + __ITER % 1000), { ok: r => r.status === 200 && r.json("amount") > 0 }); }`,
		"bare.js": `import http from "k6/http"; export default function () { http.get("` + url + `/wallet/p1"); }`,
		"targets": "GET " + url + "/wallet/p1\n",
	})
	program(b)
	timed(b, dir, fmt.Sprint("taskset -a -p -c 1 ", os.Getpid()))
	defer timed(b, dir, fmt.Sprint("taskset -a -p -c 0,1 ", os.Getpid()))
	perCPUSecond := figures{}
	for range *peerTurns {
		for name, line := range map[string]string{
			"grind":   "grind run own.yaml --out out --overwrite",
			"vegeta":  "vegeta attack -targets targets -rate 0 -max-workers 64 -duration 10s -output /dev/null",
			"k6":      "k6 run --quiet --address 127.0.0.1:0 --vus 64 --duration 10s k6.js",
			"bare k6": "k6 run --quiet --address 127.0.0.1:0 --vus 64 --duration 10s bare.js",
			"wrk":     "wrk -t 1 -c 64 -d 10s " + url + "/wallet/p1",
		} {
			served.Store(0)
			took := timed(b, dir, "taskset -c 0 "+line)
			perCPUSecond.add(name, float64(served.Load())/took.cpu)
		}
	}
	perCPUSecond.report(b, "a CPU-second")
}

// BenchmarkPeersOnCQL sets grind beside latte on one Cassandra.
// They load as many rows of one shape, sharing both cores with the server.
// Then they read single rows flat out, each on one core, with the server on the other.
func BenchmarkPeersOnCQL(b *testing.B) {
	spec := specOf(store.Cassandra)
	cluster := startOwn(b, spec)
	script, err := os.ReadFile("testdata/ledger.rn")
	must(b, err)
	dir := folderWith(b,
		map[string]string{"ledger.rn": string(script), "own.yaml": fmt.Sprintf(flatOutScenario, "1M", 256) +
			`  - name: own
    store: ` + urlOf(cluster) + `
    schema: ["CREATE TABLE totals (player text PRIMARY KEY, amount bigint)"]
    write: ["INSERT INTO totals (player, amount) VALUES (:player, :amount)"]
    read: ["SELECT amount FROM totals WHERE player = :player"]`})
	latte := func(args string) string {
		return "latte " + strings.Replace(args, " ", " ledger.rn "+cluster.URL().Hosts[0]+" ", 1)
	}
	open := func() *result.Variant {
		r, err := result.Open(filepath.Join(dir, "out"))
		must(b, err)
		return &r.Variants[0]
	}
	timed(b, dir, latte("schema "))
	timed(b, dir, latte("run -f write -d 1000 -w 0 -q -o latte.json"))

	loaded := figures{}
	for turn := range *peerTurns + 1 { // the first is for the JVM to compile both paths
		timed(b, dir,
			"grind run --designs ledger --players 10k --weeks 1 --duration 10ms --out out --overwrite --store "+
				urlOf(cluster))
		bulk := open().Loaded
		took := timed(b, dir, latte(fmt.Sprint("load -q --concurrency 1024 -P rows=", bulk.Entries)))
		if turn > 0 {
			loaded.add("grind", float64(bulk.Entries)/bulk.Seconds)
			loaded.add("latte", float64(bulk.Entries)/took.seconds)
		}
	}
	loaded.report(b, "rows loaded/s")

	timed(b, dir, "docker update --cpuset-cpus 1 $(docker ps -q -f name="+spec.Name+")")
	rate, perCPUSecond := figures{}, figures{}
	for turn := range *peerTurns + 1 {
		ours := timed(b, dir, "taskset -c 0 grind run own.yaml --out out --overwrite")
		theirs := timed(b, dir, "taskset -c 0 "+latte("run -f read -d 10s -w 0 -p 256 -q -o latte.json"))
		report, err := os.ReadFile(filepath.Join(dir, "latte.json"))
		must(b, err)
		if turn > 0 {
			v := open()
			requests := gjson.GetBytes(report, "result.request_count").Float()
			rate.add("grind", v.Load.Achieved)
			rate.add("latte", requests/gjson.GetBytes(report, "result.elapsed_time_s").Float())
			perCPUSecond.add("grind", float64(v.Read.Count+v.Write.Count)/ours.cpu)
			perCPUSecond.add("latte", requests/theirs.cpu)
		}
	}
	rate.report(b, "reads/s")
	perCPUSecond.report(b, "a CPU-second")
}
