package reports

import (
	"fmt"
	"html/template"
	"math"
	"slices"

	"github.com/go-analyze/charts"

	"grind/reports/result"
)

func underFaults(v *result.Variant) *result.UnderFaults { return v.UnderFaults }

func hasFaults(all variants) bool { return len(all) > 0 && all[0].UnderFaults != nil }

func faultFinding(r *result.Result, all variants) string {
	var clauses []string
	// Some requests fail under faults, but a variant is not praised if most did.
	mostlyFailed := func(v *result.Variant) bool {
		failed, timed := failuresOf(v)
		return 2*failed > timed
	}
	if right := all.where(func(v *result.Variant) bool {
		return v.Audit.PlayersChecked > 0 && !isWrong(v) && !mostlyFailed(v)
	}); len(right) > 0 {
		clauses = append(clauses, "nobody is wronged under "+list(right.names()))
	}
	for _, v := range all.where(isWrong) {
		if v.Audit.XPAudit != nil {
			clauses = append(clauses, harmClause(variants{v}))
		} else {
			clauses = append(clauses, v.Name+" wrongs "+plural(v.Audit.PlayersWrong, "player"))
		}
	}
	return sentence("after " + plural(int64(len(r.Faults)), "real fault") + ", " +
		joinClauses(all.where(mostlyFailed), clauses...))
}

func faultColumns() []column {
	return []column{
		{"errors", func(v *result.Variant) string { return count(v.Failed()) }},
		from("redelivered", underFaults, func(f *result.UnderFaults) string { return count(f.Redeliveries) }),
		from("job visits failed", underFaults, func(f *result.UnderFaults) string { return count(f.JobVisitsFailed) }),
		from("p50 ms", readLatency, p50), from("p99 ms", readLatency, p99), playersWrong(),
		from("XP lost", xpAudit, func(a *result.XPAudit) string { return count(a.XPLost) }),
		from("XP extra", xpAudit, func(a *result.XPAudit) string { return count(a.XPExtra) }),
		from("ghosts", boardAudit, func(a *result.BoardAudit) string { return count(a.Ghosts) }),
		from("missing", boardAudit, func(a *result.BoardAudit) string { return count(a.MissingBests) }),
	}
}

func faultName(f result.Fault) string {
	if f.Node > 0 {
		return fmt.Sprint(f.Kind, " node ", f.Node)
	}
	return f.Kind
}

func recoverySection(r *result.Result) Section {
	t := Table{Header: append([]string{"fault", "in the traffic", "from s", "to s"}, r.Names()...)}
	for i, f := range r.Faults {
		row := []string{
			fmt.Sprint(i+1, " ", faultName(f)), f.At.UTC().Format("Mon 15:04"), figure(f.Began), figure(f.Ended),
		}
		for _, v := range variantsOf(r) {
			row = append(row, unknown)
			if v.UnderFaults != nil && i < len(v.UnderFaults.Recoveries) {
				row[len(row)-1] = optional(v.UnderFaults.Recoveries[i])
			}
		}
		t.Rows = append(t.Rows, row)
	}
	return Section{
		ID: "faults", Title: "Faults, and time to recover", Table: t,
		Caption: "Each fault, and the seconds from its end until each variant had a whole second with no error and " +
			"nothing over 500 ms (measured):",
	}
}

// faultTimeline stacks latency, errors and the faults themselves over one axis of time.
func faultTimeline(r *result.Result) (*chart, error) {
	all := variantsOf(r)
	if !hasFaults(all) || len(all[0].UnderFaults.Timeline) == 0 {
		return nil, nil
	}
	var latency, failed, faults plot
	points := all[0].UnderFaults.Timeline
	for _, point := range points {
		latency.labels = append(latency.labels, figure(point.At))
	}
	for i, v := range all.where(func(v *result.Variant) bool { return v.UnderFaults != nil }).drawn() {
		var tails, shares []float64
		for _, point := range v.UnderFaults.Timeline[:min(len(v.UnderFaults.Timeline), len(points))] {
			tails = append(tails, orGap(point.P99))
			shares = append(shares, 100*orGap(result.Ratio(point.Errors, point.Operations)))
		}
		latency.add(v.Name, i, tails...)
		failed.add(v.Name, i, shares...)
	}
	for i, f := range r.Faults {
		during := slices.Repeat([]float64{math.NaN()}, len(points))
		for j, point := range points {
			if point.At < f.Ended && (j+1 == len(points) || points[j+1].At > f.Began) {
				during[j] = float64(i + 1)
			}
		}
		faults.add(faultName(f), 6, during...)
	}

	const width, band = 2 * chartWidth, 190
	painter := charts.NewPainter(charts.PainterOptions{
		OutputFormat: charts.ChartOutputSVG, Width: width, Height: 3 * band,
	})
	for i, part := range []struct {
		*plot
		title string
		scale func(float64) float64
		axis  charts.YAxisOption
	}{
		{
			&latency, "p99, ms", math.Log10, charts.YAxisOption{
				Min: new(-1.0), Max: new(4.0), LabelCount: 6,
				ValueFormatter: func(e float64) string { return figure(math.Pow(10, e)) },
			},
		},
		{
			&failed, "errors, %", linear,
			charts.YAxisOption{Min: new(0.0), Max: new(100.0), LabelCount: 3, ValueFormatter: figure},
		},
		{
			&faults, "fault", linear, charts.YAxisOption{
				Min: new(0.0), Max: new(float64(len(r.Faults) + 1)), LabelCount: min(len(r.Faults)+2, 12),
				ValueFormatter: whole,
			},
		},
	} {
		if len(part.series) == 0 {
			continue
		}
		data, theme := part.data(part.scale)
		options := charts.NewLineChartOptionWithData(data)
		format := part.axis.ValueFormatter
		// Labels of one width keep the three axes of time in line.
		part.axis.Title, part.axis.ValueFormatter = part.title, func(x float64) string {
			return fmt.Sprintf("%6s", format(x))
		}
		options.Theme = theme
		options.XAxis.Labels = latency.labels
		options.YAxis = []charts.YAxisOption{part.axis}
		options.Symbol.Shape = charts.SymbolNone
		options.Padding = charts.NewBox(10, 10, 10, 0)
		if part.plot == &faults {
			options.LineStrokeWidth = 6
		}
		if err := painter.Child(charts.PainterBoxOption(charts.NewBox(0, i*band, width,
			(i+1)*band))).LineChart(options); err != nil {
			return nil, err
		}
	}
	svg, err := painter.Bytes()
	return &chart{SVG: template.HTML(svg), Legend: failed.series}, err
}
