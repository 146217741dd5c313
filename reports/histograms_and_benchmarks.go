package reports

import (
	"errors"
	"fmt"
	"io"
	"net/url"

	"github.com/HdrHistogram/hdrhistogram-go"
	"golang.org/x/perf/benchfmt"

	"grind/input"
	"grind/reports/result"
)

// timed is one kind of operation of one variant at one age.
type timed struct {
	*result.Timing
	age  *result.Age
	kind string
	// name has no space, comma or slash of a user's, which the tools below would split it at.
	name string
}

func timings(r *result.Result) (all []timed) {
	for _, v := range variantsOf(r) {
		for i := range v.Ages {
			a := &v.Ages[i]
			name := fmt.Sprintf("/variant=%s/weeks=%.4g", url.QueryEscape(v.Name), a.Weeks)
			all = append(all, timed{&a.Read.Timing, a, "Read", name}, timed{&a.Write.Timing, a, "Write", name})
		}
	}
	return all
}

// HistogramLog writes an HdrHistogram log, in nanoseconds, with one tagged interval for the reads, and one for the
// writes, of each variant at each age. The variants took turns, so the intervals all begin at the start of the run.
func HistogramLog(out io.Writer, r *result.Result) error {
	var histograms []*hdrhistogram.Histogram
	for _, t := range timings(r) {
		if t.Latency == nil || t.age.Load == nil {
			continue
		}
		h, err := hdrhistogram.Decode([]byte(t.Latency.Histogram))
		if err != nil {
			return input.Errorf("the histogram of %s is damaged: %w", t.kind+t.name, err)
		}
		h.SetTag(t.kind + t.name)
		h.SetEndTimeMs(int64(1000 * t.age.Load.Seconds))
		histograms = append(histograms, h)
	}
	if len(histograms) == 0 {
		return input.Errorf("the result has no histogram, since nothing was timed")
	}
	log := hdrhistogram.NewHistogramLogWriter(out)
	err := errors.Join(log.OutputLogFormatVersion(), log.OutputComment(fmt.Sprint("[Partial: ", r.Partial, "]")),
		log.OutputStartTime(r.StartedAt.UnixMilli()), log.OutputLegend())
	for i := 0; i < len(histograms) && err == nil; i++ {
		err = log.OutputIntervalHistogram(histograms[i])
	}
	return err
}

// Benchmarks writes Go's benchmark format. A line of each kind has the run's own figures, and its rounds follow as the
// samples that benchstat tests.
func Benchmarks(out io.Writer, r *result.Result) (err error) {
	w := benchfmt.NewWriter(out)
	h := r.Hardware
	write := func(record benchfmt.Record) { err = errors.Join(err, w.Write(record)) }
	line := &benchfmt.Result{}
	for _, setting := range [][2]string{
		{"goos", h.OS}, {"goarch", h.Arch}, {"cpu", h.CPU}, {"pkg", r.Name}, {"partial", fmt.Sprint(r.Partial)},
	} {
		line.Config = append(line.Config, benchfmt.Config{Key: setting[0], Value: []byte(setting[1]), File: true})
	}
	exactUnits := []string{"rows/op", "B/op", "round-trips/op"}
	for _, unit := range exactUnits {
		write(&benchfmt.UnitMetadata{
			UnitMetadataKey: benchfmt.UnitMetadataKey{Key: "assume"}, OrigUnit: unit, Value: "exact",
		})
	}
	latencies := func(p50, p99 float64) []benchfmt.Value {
		return []benchfmt.Value{{Value: p50 / 1000, Unit: "p50-sec/op"}, {Value: p99 / 1000, Unit: "p99-sec/op"}}
	}
	for _, t := range timings(r) {
		counted := []*float64{t.age.Read.RowsPerRead, t.age.Read.BytesPerRead, t.age.Read.RoundTripsPerRead}
		if t.kind == "Write" {
			counted = []*float64{
				t.age.Write.RowsWrittenPerWrite, t.age.Write.BytesPerWrite, t.age.Write.RoundTripsPerWrite,
			}
		}
		line.Name = benchfmt.Name(t.kind + t.name)
		line.Iters = int(max(t.Count, 1))
		line.Values = nil
		if t.Latency != nil {
			line.Values = latencies(t.Latency.P50, t.Latency.P99)
		}
		for i, value := range counted {
			if value != nil {
				line.Values = append(line.Values, benchfmt.Value{Value: *value, Unit: exactUnits[i]})
			}
		}
		if len(line.Values) > 0 {
			write(line)
		}
		for _, round := range t.Rounds {
			line.Name = benchfmt.Name(t.kind + "Round" + t.name)
			line.Iters = int(round.Count)
			line.Values = latencies(round.P50, round.P99)
			write(line)
		}
	}
	return err
}
