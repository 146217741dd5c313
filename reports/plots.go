package reports

import (
	"math"
	"slices"

	"grind/reports/result"
)

func orGap(x *float64) float64 {
	if x == nil {
		return math.NaN()
	}
	return *x
}

func agePlot(all variants, value func(result.Age) *float64) *plot {
	p := &plot{}
	for i, v := range all.drawn() {
		var values []float64
		p.labels = nil
		for _, a := range v.Ages {
			p.labels = append(p.labels, age(a.Weeks))
			values = append(values, orGap(value(a)))
		}
		p.add(v.Name, i, values...)
	}
	return p
}

func rowsByAge(all variants) *plot {
	return agePlot(all, func(a result.Age) *float64 { return a.Read.RowsPerRead })
}

func latencyByAge(all variants) *plot {
	return agePlot(all, func(a result.Age) *float64 {
		if a.Read.Latency == nil {
			return nil
		}
		return &a.Read.Latency.P50
	})
}

func latencyByPercentile(all variants, of func(*result.Variant) *result.Latency) *plot {
	p := &plot{labels: []string{"p50", "p75", "p90", "p95", "p99", "p99.9", "max"}}
	for i, v := range all.drawn() {
		if l := of(v); l != nil {
			p.add(v.Name, i, l.P50, l.P75, l.P90, l.P95, l.P99, l.P999, l.Max)
		}
	}
	return p
}

func latenessPlot(t result.Traffic) *plot {
	p := &plot{}
	buckets := t.Lateness.Buckets
	var events []float64
	for i, bucket := range buckets {
		label := "over " + bucket.Over.String()
		if i+1 < len(buckets) {
			label = bucket.Over.String() + " to " + buckets[i+1].Over.String()
		}
		p.labels = append(p.labels, label)
		events = append(events, float64(bucket.Events))
	}
	if t.Late > 0 {
		p.add("late messages", 0, events...)
	}
	return p
}

func costPlot(all variants) *plot {
	all = all.where(func(v *result.Variant) bool { return v.Cost != nil })
	p := &plot{labels: all.names()}
	var reads, write, job []float64
	for _, v := range all {
		reads = append(reads, v.Cost.Reads)
		write = append(write, v.Cost.Write)
		job = append(job, v.Cost.Job)
	}
	p.add("reads", 5, reads...)
	p.add("write", 6, write...)
	if slices.ContainsFunc(job, func(rows float64) bool { return rows > 0 }) {
		p.add("job", 4, job...)
	}
	return p
}
