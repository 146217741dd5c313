//go:build databases

package integration

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"grind/reports/result"
	"grind/service/store"
)

// BenchmarkPeersOnValkey has grind and valkey-benchmark read single keys flat out with 64 in flight, each on one core,
// with the server on the other. grind pipelines what overlaps on one connection, and the other has 64 connections.
func BenchmarkPeersOnValkey(b *testing.B) {
	const requests = 500_000
	spec := specOf(store.Valkey)
	cluster := startOwn(b, spec)
	address := cluster.URL().Hosts[0] // without Docker's proxy, which would take a core
	host, port, _ := strings.Cut(address, ":")
	dir := folderWith(b, map[string]string{"own.yaml": fmt.Sprintf(flatOutScenario, "1M", 64) + `  - name: own
    store: redis://` + address + `
    write: [[SET, "total:{player}", ":amount"]]
    read: [[GET, "total:{player}"]]`})
	peer := fmt.Sprintf("valkey-benchmark -q -h %s -p %s -c 64 -r 1000 -n %d -t ", host, port, requests)
	timed(b, dir, peer+"set")
	timed(b, dir, "docker update --cpuset-cpus 1 $(docker ps -q -f name="+spec.Name+")")
	perCPUSecond := figures{}
	for range *peerTurns {
		ours := timed(b, dir, "taskset -c 0 grind run own.yaml --out out --overwrite")
		theirs := timed(b, dir, "taskset -c 0 "+peer+"get")
		r, err := result.Open(filepath.Join(dir, "out"))
		must(b, err)
		v := &r.Variants[0]
		perCPUSecond.add("grind", float64(v.Read.Count+v.Write.Count)/ours.cpu)
		perCPUSecond.add("valkey-benchmark", requests/theirs.cpu)
	}
	perCPUSecond.report(b, "a CPU-second")
}
