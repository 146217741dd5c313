package api

import (
	"cmp"
	"net/http"
	"strconv"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"grind/units"
)

type metrics struct {
	registry *prometheus.Registry
	now      func() time.Time
	requests *prometheus.HistogramVec
	lateness prometheus.Histogram
	late     prometheus.Counter
	// lateAfter is the delay beyond which an arrival counts as late.
	lateAfter units.Duration
}

func newMetrics(s *schedule) *metrics {
	m := &metrics{registry: prometheus.NewRegistry(), now: s.Now, lateAfter: cmp.Or(s.Info.Grace, units.Minute)}
	m.registry.MustRegister(collectors.NewGoCollector(),
		collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	add := promauto.With(m.registry)
	m.requests = add.NewHistogramVec(prometheus.HistogramOpts{
		Name: "grind_request_duration_seconds", Help: "How long requests took.",
		Buckets: prometheus.ExponentialBuckets(0.0001, 2, 18),
	}, []string{"operation", "status"})
	m.lateness = add.NewHistogram(prometheus.HistogramOpts{
		Name: "grind_xp_lateness_seconds", Help: "How long after it happened each delivery of a grant arrived.",
		Buckets: []float64{1, 10, 60, 600, 3600, 6 * 3600, 24 * 3600, 72 * 3600},
	})
	m.late = add.NewCounter(prometheus.CounterOpts{
		Name: "grind_xp_late_arrivals_total",
		Help: "Deliveries of grants that were later than the design's grace, or than a minute if it has none.",
	})
	add.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "grind_xp_rollup_lag_seconds",
		Help: "How long ago the oldest unfinished run of the rollup job was due; 0 if none is.",
	}, func() float64 { return s.lag().Std().Seconds() })
	add.NewCounterFunc(prometheus.CounterOpts{Name: "grind_xp_rollups_total", Help: "The job's visits to players."},
		func() float64 { return float64(s.visits.Load()) })
	add.NewCounterFunc(prometheus.CounterOpts{
		Name: "grind_xp_rollup_failures_total", Help: "Visits that failed, and will be made again.",
	},
		func() float64 { return float64(s.failures.Load()) })
	return m
}

func (m *metrics) handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{})
}

func (m *metrics) timeRequest(request huma.Context, next func(huma.Context)) {
	began := m.now()
	next(request)
	m.requests.WithLabelValues(request.Operation().OperationID,
		strconv.Itoa(request.Status())).Observe(m.now().Sub(began).Seconds())
}

func (m *metrics) arrived(delay units.Duration) {
	m.lateness.Observe(max(float64(delay)/float64(units.Second), 0))
	if delay > m.lateAfter {
		m.late.Inc()
	}
}
