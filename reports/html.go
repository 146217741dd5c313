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
	domainPage
	Finding, Lateness            string
	Basis, Warnings, Verdicts    []string
	Cases                        []Case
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
	LateMessages, Cost                                 *chart
	ReadsOverTime, WritesOverTime                      *chart
	Faults                                             *chart
}

// HTML writes one page that needs no network and no script.
func HTML(out io.Writer, r *result.Result) error {
	all := variantsOf(r)
	p := page{
		Result:       r,
		Finding:      Finding(r),
		Lateness:     lateness(r.Traffic.Lateness),
		Basis:        Basis(r),
		Warnings:     Warnings(r),
		Verdicts:     Verdicts(r),
		Cases:        Cases(r),
		Main:         MainTable(r),
		Costs:        costTable(all),
		Timings:      timingTable(all),
		Stores:       storeTable(all),
		Counted:      rowBasis(r),
		StoreCaption: storeCaption,
		Sections:     Sections(r),
		Kept:         Kept(r),
		Schemas:      all.where(hasSchema),
		Undrawn:      len(all) - len(all.drawn()),
		Saturation:   saturationBlock(all),
		Limits:       limits(all),
		Trials:       trialTable(all),
	}
	var failed error
	p.domainPage, failed = domainOf(r).page(r)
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
	p.Faults = drawn(faultChart(r))
	p.LateMessages = drawn(latenessPlot(r.Traffic).bars())
	p.Cost = drawn(costPlot(all).bars())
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

// hasSchema reports whether a variant has statements or requests to show.
func hasSchema(v *result.Variant) bool {
	return isOnServer(v) || v.IsOwnDesign() && v.Database != nil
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
