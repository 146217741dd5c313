package progress

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"grind/input"
	"grind/sim/load"
)

// Live is the latest figures of a run, for a person and for Prometheus. It hears of each round once that is over, and
// so costs an operation nothing. A nil one keeps nothing.
type Live struct {
	status atomic.Pointer[string]
	failed atomic.Int64

	registry                         *prometheus.Registry
	done, offered, achieved, latency *prometheus.GaugeVec
	operations, errors, unsent       *prometheus.CounterVec
}

// NewLive returns one that has heard nothing.
func NewLive() *Live {
	l := &Live{registry: prometheus.NewRegistry()}
	gauge := func(name, help string, labels ...string) *prometheus.GaugeVec {
		return promauto.With(l.registry).NewGaugeVec(prometheus.GaugeOpts{Name: "grind_run_" + name, Help: help},
			labels)
	}
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return promauto.With(l.registry).NewCounterVec(prometheus.CounterOpts{Name: "grind_run_" + name, Help: help},
			labels)
	}
	l.done = gauge("step_done_ratio", "How much of each step is done.", "step")
	l.offered = gauge("offered_per_second", "The rate asked for in the variant's latest round.", "variant")
	l.achieved = gauge("achieved_per_second", "The rate that succeeded in that round.", "variant")
	l.latency = gauge("p99_seconds", "The 99th percentile of latency in that round.", "variant", "kind")
	l.operations = counter("operations_total", "Timed operations.", "variant", "kind")
	l.errors = counter("errors_total", "Those that failed.", "variant", "kind")
	l.unsent = counter("unsent_total", "Operations that were due and never sent.", "variant")
	return l
}

// Serve offers Live's figures at /metrics until the server is closed. A port alone is on loopback.
func (r Reporter) Serve(ctx context.Context, address string) (*http.Server, error) {
	if port := strings.TrimPrefix(address, ":"); !strings.Contains(port, ":") {
		address = net.JoinHostPort("127.0.0.1", port)
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return nil, input.Errorf("--metrics: %w", err)
	}
	routes := http.NewServeMux()
	routes.Handle("GET /metrics", promhttp.HandlerFor(r.Live.registry, promhttp.HandlerOpts{}))
	server := &http.Server{Handler: routes, ReadHeaderTimeout: 10 * time.Second}
	go server.Serve(listener) //nolint:errcheck // it ends when it is closed, and a run is worth more than its metrics
	r.Note("Metrics are at http://" + listener.Addr().String() + "/metrics")
	return server, nil
}

// Timed takes in one round of a variant.
func (l *Live) Timed(variant string, offered float64, tally *load.Tally) {
	if l == nil {
		return
	}
	slowest := 0.0
	for kind, name := range [...]string{load.Read: "read", load.Write: "write"} {
		if t := tally.Kinds[kind]; t.Count > 0 {
			p99 := float64(t.Latency.ValueAtPercentile(99)) / 1e9
			slowest = max(slowest, p99)
			l.latency.WithLabelValues(variant, name).Set(p99)
			l.operations.WithLabelValues(variant, name).Add(float64(t.Count))
			l.errors.WithLabelValues(variant, name).Add(float64(t.Errors))
			l.failed.Add(t.Errors)
		}
	}
	l.offered.WithLabelValues(variant).Set(offered)
	l.achieved.WithLabelValues(variant).Set(tally.Achieved())
	l.unsent.WithLabelValues(variant).Add(float64(tally.Unsent))
	l.status.Store(new(fmt.Sprintf("%s: %s of %s/s, p99 %s ms, %s errors", variant,
		humanize.Comma(int64(tally.Achieved()+0.5)), humanize.Comma(int64(offered+0.5)),
		humanize.FtoaWithDigits(1000*slowest, 2), humanize.Comma(l.failed.Load()))))
}

// showing returns the display with its steps noted here too.
func (l *Live) showing(step string, total int64, show display) display {
	if l == nil {
		return show
	}
	return func(done int64, s state) {
		l.done.WithLabelValues(step).Set(float64(done) / float64(total))
		if s != running {
			l.status.Store(nil)
		}
		show(done, s)
	}
}

// latest is the last round of the step that is running, to follow other text.
func (l *Live) latest() string {
	if l != nil {
		if status := l.status.Load(); status != nil {
			return "; " + *status
		}
	}
	return ""
}
