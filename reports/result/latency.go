package result

import (
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"
)

// Latency is a distribution, in milliseconds.
type Latency struct {
	P50  float64 `json:"p50"`
	P75  float64 `json:"p75"`
	P90  float64 `json:"p90"`
	P95  float64 `json:"p95"`
	P99  float64 `json:"p99"`
	P999 float64 `json:"p999"`
	Max  float64 `json:"max"`
	// Histogram holds every sample in nanoseconds, in HdrHistogram's compressed base64 form.
	Histogram string `json:"histogram"`
}

// Millis returns a percentile of a histogram of nanoseconds, in milliseconds.
func Millis(h *hdrhistogram.Histogram, percentile float64) float64 {
	return float64(h.ValueAtPercentile(percentile)) / float64(time.Millisecond)
}

// LatencyOf summarises a histogram of nanoseconds. It returns nil for an empty one.
func LatencyOf(h *hdrhistogram.Histogram) *Latency {
	if h.TotalCount() == 0 {
		return nil
	}
	encoded, _ := h.Encode(hdrhistogram.V2CompressedEncodingCookieBase) // it fails only for an unknown version
	return &Latency{
		P50: Millis(h, 50), P75: Millis(h, 75), P90: Millis(h, 90), P95: Millis(h, 95), P99: Millis(h, 99),
		P999: Millis(h, 99.9), Max: Millis(h, 100), Histogram: string(encoded),
	}
}
