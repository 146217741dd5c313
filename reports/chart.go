package reports

import (
	"html/template"
	"math"
	"slices"

	"github.com/dustin/go-humanize"
	"github.com/go-analyze/charts"
	"github.com/jedib0t/go-pretty/v6/text"
)

const chartWidth = 560

// A line through more points than mostDots has no dots, and only a few of their labels.
const mostDots, labelsWithoutDots = 24, 7

// palette stays apart for colour-blind readers: Okabe and Ito's colours, with a grey for their yellow.
func palette() []string {
	return []string{"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#222222", "#999999"}
}

// series is one line or one layer of bars. NaN is a gap.
type series struct {
	Name   string
	Colour template.CSS
	values []float64
}

// chart is a drawing, and the legend that the page sets under it.
type chart struct {
	SVG    template.HTML
	Legend []series
}

type plot struct {
	labels []string
	series []series
}

func (p *plot) add(name string, colour int, values ...float64) {
	if slices.ContainsFunc(values, func(v float64) bool { return !math.IsNaN(v) }) {
		p.series = append(p.series, series{
			Name: name, Colour: template.CSS(palette()[colour%len(palette())]), values: values,
		})
	}
}

// data returns the values, scaled, with the library's own mark for a gap, and the theme that colours them.
func (p *plot) data(scale func(float64) float64) (data [][]float64, theme charts.ColorPalette) {
	var colours []charts.Color
	for _, s := range p.series {
		scaled := make([]float64, len(s.values))
		for i, value := range s.values {
			scaled[i] = scale(value)
			if math.IsNaN(scaled[i]) || math.IsInf(scaled[i], 0) {
				scaled[i] = charts.GetNullValue()
			}
		}
		data = append(data, scaled)
		colours = append(colours, charts.ParseColor(string(s.Colour)))
	}
	return data, charts.GetTheme(charts.ThemeLight).WithSeriesColors(colours)
}

// compact keeps the labels of a horizontal axis apart: 25k for 25,000.
func compact(x float64) string {
	if x < 1000 {
		return figure(x)
	}
	value, prefix := humanize.ComputeSI(x)
	return figure(value) + prefix
}

func linear(x float64) float64 { return x }

// draw returns nil for a plot with nothing in it. The library escapes the text that it draws.
func (p *plot) draw(height int, paint func(*charts.Painter) error) (*chart, error) {
	if len(p.series) == 0 {
		return nil, nil
	}
	painter := charts.NewPainter(charts.PainterOptions{
		OutputFormat: charts.ChartOutputSVG, Width: chartWidth, Height: height,
	})
	if err := paint(painter); err != nil {
		return nil, err
	}
	svg, err := painter.Bytes()
	return &chart{SVG: template.HTML(svg), Legend: p.series}, err
}

// lines draws on a linear axis from 0, or on one of powers of ten.
func (p *plot) lines(logarithmic bool) (*chart, error) {
	scale := linear
	axis := charts.YAxisOption{Min: new(0.0), ValueFormatter: figure, PreferNiceIntervals: new(true)}
	if logarithmic {
		scale = math.Log10
	}
	data, theme := p.data(scale)
	known := slices.DeleteFunc(slices.Concat(data...), func(v float64) bool { return v == charts.GetNullValue() })
	if len(known) == 0 {
		return nil, nil
	}
	if logarithmic {
		low := math.Floor(slices.Min(known))
		high := math.Floor(slices.Max(known)) + 1
		axis = charts.YAxisOption{
			Min: &low, Max: &high, LabelCount: int(high-low) + 1,
			ValueFormatter: func(exponent float64) string { return figure(math.Pow(10, exponent)) },
		}
	}
	options := charts.NewLineChartOptionWithData(data)
	options.Theme = theme
	options.XAxis.Labels = p.labels
	options.YAxis = []charts.YAxisOption{axis}
	options.Symbol.Shape = charts.SymbolDot
	if len(p.labels) > mostDots {
		options.Symbol.Shape = charts.SymbolNone
		options.XAxis.LabelCount = labelsWithoutDots
	}
	return p.draw(320, func(painter *charts.Painter) error { return painter.LineChart(options) })
}

// bars draws the series stacked, with the first label at the top.
func (p *plot) bars() (*chart, error) {
	data, theme := p.data(linear)
	labels := slices.Clone(p.labels)
	slices.Reverse(labels)
	for i, label := range labels {
		labels[i] = text.Snip(label, 24, "…")
	}
	for _, values := range data {
		slices.Reverse(values)
	}
	options := charts.NewBarChartOptionWithData(data)
	options.Theme = theme
	options.Horizontal = true
	options.StackSeries = new(true)
	options.CategoryAxis.Labels = labels
	options.CategoryAxis.LabelCount = len(labels)
	options.ValueAxis = []charts.ValueAxisOption{
		{Min: new(0.0), ValueFormatter: compact, PreferNiceIntervals: new(true)},
	}
	return p.draw(90+32*len(labels), func(painter *charts.Painter) error { return painter.BarChart(options) })
}
