//go:build databases

package integration

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"
	"github.com/valyala/fasthttp"

	"grind/reports/result"
)

// BenchmarkPeersOnAStall has grind and k6 each read from a service 200 times a second for 30 s, during which it freezes
// once.
// Of the requests that fall due in a freeze, the first waits for all of it, so the true p99 is the freeze less a
// hundredth of 30 s.
func BenchmarkPeersOnAStall(b *testing.B) {
	var frozen sync.RWMutex
	listener, err := new(net.ListenConfig).Listen(b.Context(), "tcp", "127.0.0.1:0")
	must(b, err)
	defer func() { _ = listener.Close() }()
	go func() {
		_ = fasthttp.Serve(listener, func(c *fasthttp.RequestCtx) {
			frozen.RLock()
			defer frozen.RUnlock()
			c.SuccessString("application/json", `{"amount":12}`)
		})
	}()
	url := "http://" + listener.Addr().String()
	dir := folderWith(b, map[string]string{
		"own.yaml": `
traffic: {players: 100, weeks: 1, per_week: 5, fields: {amount: {int: [1, 100]}}}
expect: {sum: amount}
measure: {ages: [], rate: 200, duration: 30s, reads_per_write: 1000}
variants: [{name: own, store: "` + url + `", read: [{get: "/wallet/{player}"}], write: [{post: "/wallet/{player}"}]}]`,
		"k6.js": `import http from "k6/http";
export const options = {
  scenarios: {
    reads: { executor: "constant-arrival-rate", rate: 200, timeUnit: "1s", duration: "30s", preAllocatedVUs: 1100 },
  },
  summaryTrendStats: ["med", "p(99)", "count"],
};
export default function () { http.get("` + url + `/wallet/p1"); }`,
	})
	program(b)
	for _, freeze := range []time.Duration{time.Second, 3 * time.Second, 5 * time.Second} {
		runThroughFreeze := func(line string) {
			timer := time.AfterFunc(15*time.Second, func() {
				frozen.Lock()
				defer frozen.Unlock()
				time.Sleep(freeze)
			})
			defer timer.Stop()
			timed(b, dir, line)
		}
		runThroughFreeze("grind run own.yaml --out out --overwrite")
		ours, err := result.Open(filepath.Join(dir, "out"))
		must(b, err)
		runThroughFreeze("k6 run --quiet --address 127.0.0.1:0 --summary-export k6.json k6.js")
		summary, err := os.ReadFile(filepath.Join(dir, "k6.json"))
		must(b, err)
		v := ours.Variants[0]
		theirs := gjson.GetBytes(summary, "metrics.http_req_duration").Map()
		fmt.Printf("a freeze of %s: the true p99 is %d ms; grind has %.0f ms of %d requests, and k6 %.0f ms of %d; "+
			"grind names the stalls %+v\n",
			freeze, (freeze - 300*time.Millisecond).Milliseconds(), v.Read.Latency.P99, v.Read.Count+v.Write.Count,
			theirs["p(99)"].Float(), theirs["count"].Int(), v.Load.Stalls)
	}
}
