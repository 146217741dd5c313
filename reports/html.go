package reports

import (
	"embed"
	"errors"
	"fmt"
	"html/template"
	"io"

	"grind/reports/result"
)

//go:embed *.tmpl
var templates embed.FS

// page is what the template shows.
type page struct {
	*result.Result
	Finding, Alert, Lateness     string
	Basis, Warnings, Verdicts    []string
	Cases                        []Case
	Timeline                     *timeline
	Main, Costs, Timings, Stores Table
	Counted                      result.Basis // of the rows
	StoreCaption                 string
	Sections                     []Section
	Kept                         []string
	Schemas                      []*result.Variant
	Undrawn                      int
	Saturation                   Block
	Limits                       []string
	Curves                       []*captionedChart
	Trials                       Table

	RowsByAge, LatencyByAge, ReadLatency, WriteLatency *chart
	LateMessages, Cost, LostByGrace, RowsByGrace       *chart
	ReadsOverTime, WritesOverTime                      *chart
	Faults                                             *chart
}

// HTML writes one page that needs no network and no script.
func HTML(out io.Writer, r *result.Result) error {
	all := variantsOf(r)
	p := page{
		Result: r, Finding: Finding(r), Alert: Alert(r), Lateness: lateness(r.Traffic.Lateness),
		Basis: Basis(r), Warnings: Warnings(r), Verdicts: Verdicts(r), Cases: Cases(r), Timeline: lostGrant(r),
		Main: MainTable(r), Costs: costTable(all), Timings: timingTable(all), Undrawn: len(all) - len(all.drawn()),
		Sections: Sections(r), Stores: storeTable(all), StoreCaption: storeCaption, Kept: Kept(r),
		Schemas:    all.where(isOnServer),
		Saturation: saturationBlock(all), Limits: limits(all), Trials: trialTable(all),
	}
	p.Counted = result.Simulated
	if isOwn(all) {
		p.Counted = result.Measured
		p.Schemas = all.where(func(v *result.Variant) bool { return v.Database != nil })
		p.Timeline = nil
	}
	var failed error
	drawn := func(c *chart, err error) *chart {
		failed = errors.Join(failed, err)
		return c
	}
	p.RowsByAge = drawn(rowsByAge(all).lines(true))
	p.LatencyByAge = drawn(latencyByAge(all).lines(false))
	p.ReadLatency = drawn(latencyByPercentile(all, readLatency).lines(true))
	p.WriteLatency = drawn(latencyByPercentile(all, writeLatency).lines(true))
	p.ReadsOverTime = drawn(latencyOverTime(all, readTiming).lines(true))
	p.WritesOverTime = drawn(latencyOverTime(all, writeTiming).lines(true))
	p.Faults = drawn(faultTimeline(r))
	p.LateMessages = drawn(latenessPlot(r.Traffic).bars())
	p.Cost = drawn(costPlot(all).bars())
	p.LostByGrace = drawn(gracePlot(all, func(v *result.Variant) float64 {
		return float64(v.Audit.XPLost)
	}).lines(false))
	p.RowsByGrace = drawn(gracePlot(all, func(v *result.Variant) float64 { return *v.Read.RowsPerRead }).lines(false))
	for _, v := range all.where(isSaturated).drawn() {
		p.Curves = append(p.Curves,
			captioned(v.Name+": latency in ms against operations a second (measured; log scale)",
				drawn(curvePlot(v.Saturation).lines(true))))
	}
	if failed != nil {
		return fmt.Errorf("drawing the report's charts: %w", failed)
	}
	return fill(out, "report.html.tmpl", p)
}

func fill[Data page | Document](out io.Writer, name string, data Data) error {
	layout, err := template.New("").Funcs(template.FuncMap{
		"explain": Explain, "captioned": captioned,
	}).ParseFS(templates, "*.tmpl")
	if err != nil {
		return err
	}
	return layout.ExecuteTemplate(out, name, data)
}

type captionedChart struct {
	Caption string
	*chart
}

func captioned(caption string, c *chart) *captionedChart {
	if c == nil {
		return nil
	}
	return &captionedChart{caption, c}
}
