package reports

import (
	"cmp"
	"fmt"
	"html/template"
	"math"
	"slices"

	"github.com/go-analyze/charts"

	"grind/reports/result"
)

// band is one of the plots that share the fault chart's axis of time.
type band struct {
	plot      *plot
	title     string
	scale     func(float64) float64
	axis      charts.YAxisOption
	lineWidth float64 // or 0 for the usual one
}

// faultChart stacks latency, errors and the faults themselves over one axis of time.
func faultChart(r *result.Result) (*chart, error) {
	if !hasFaults(r) || len(r.Variants[0].UnderFaults.Timeline) == 0 {
		return nil, nil
	}
	points := r.Variants[0].UnderFaults.Timeline
	var seconds []string
	for _, point := range points {
		seconds = append(seconds, figure(point.At))
	}
	latency, failed := timelinePlots(variantsOf(r), len(points))
	powerOfTen := func(exponent float64) string { return figure(math.Pow(10, exponent)) }
	bands := []band{{
		plot: latency, title: "p99, ms", scale: math.Log10,
		axis: charts.YAxisOption{Min: new(-1.0), Max: new(4.0), LabelCount: 6, ValueFormatter: powerOfTen},
	}, {
		plot: failed, title: "errors, %", scale: linear,
		axis: charts.YAxisOption{Min: new(0.0), Max: new(100.0), LabelCount: 3, ValueFormatter: figure},
	}, {
		plot: faultPlot(r.Faults, points), title: "fault", scale: linear, lineWidth: 6,
		axis: charts.YAxisOption{
			Min: new(0.0), Max: new(float64(len(r.Faults) + 1)), LabelCount: min(len(r.Faults)+2, 12),
			ValueFormatter: whole,
		},
	}}

	const width, bandHeight = 2 * chartWidth, 190
	painter := charts.NewPainter(charts.PainterOptions{
		OutputFormat: charts.ChartOutputSVG, Width: width, Height: len(bands) * bandHeight,
	})
	for i, b := range bands {
		box := charts.NewBox(0, i*bandHeight, width, (i+1)*bandHeight)
		if err := b.draw(painter.Child(charts.PainterBoxOption(box)), seconds); err != nil {
			return nil, err
		}
	}
	svg, err := painter.Bytes()
	return &chart{SVG: template.HTML(svg), Legend: failed.series}, err
}

// timelinePlots has a line for each variant, through its first so many points.
func timelinePlots(all variants, points int) (latency, failed *plot) {
	latency = &plot{}
	failed = &plot{}
	for i, v := range all.where(func(v *result.Variant) bool { return v.UnderFaults != nil }).drawn() {
		var tails, shares []float64
		for _, point := range v.UnderFaults.Timeline[:min(len(v.UnderFaults.Timeline), points)] {
			tails = append(tails, orGap(point.P99))
			shares = append(shares, 100*orGap(result.Ratio(point.Errors, point.Operations)))
		}
		latency.add(v.Name, i, tails...)
		failed.add(v.Name, i, shares...)
	}
	return latency, failed
}

// faultPlot has a level line for each fault, at the height of its number, for as long as it lasted.
func faultPlot(faults []result.Fault, points []result.Point) *plot {
	const black = 6
	p := &plot{}
	for i, f := range faults {
		during := slices.Repeat([]float64{math.NaN()}, len(points))
		for j, point := range points {
			if point.At < f.Ended && (j+1 == len(points) || points[j+1].At > f.Began) {
				during[j] = float64(i + 1)
			}
		}
		p.add(faultName(f), black, during...)
	}
	return p
}

func (b band) draw(painter *charts.Painter, seconds []string) error {
	if len(b.plot.series) == 0 {
		return nil
	}
	axis := b.axis
	axis.Title = b.title
	// Labels of one width keep the bands' axes of time in line.
	axis.ValueFormatter = func(x float64) string { return fmt.Sprintf("%6s", b.axis.ValueFormatter(x)) }
	data, theme := b.plot.data(b.scale)
	options := charts.NewLineChartOptionWithData(data)
	options.Theme = theme
	options.XAxis.Labels = seconds
	options.YAxis = []charts.YAxisOption{axis}
	options.Symbol.Shape = charts.SymbolNone
	options.Padding = charts.NewBox(10, 10, 10, 0)
	options.LineStrokeWidth = cmp.Or(b.lineWidth, options.LineStrokeWidth)
	return painter.LineChart(options)
}
