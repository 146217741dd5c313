package reports

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"grind/reports/plan"
	"grind/reports/result"
	"grind/units"
)

func withRange(r plan.Range, show func(float64) string) string {
	if show(r.Low) == show(r.High) {
		return show(r.Mid)
	}
	return fmt.Sprintf("%s (%s–%s)", show(r.Mid), show(r.Low), show(r.High))
}

func whole(x float64) string   { return count(int64(math.Round(x))) }
func inBytes(x float64) string { return size(int64(min(x, 1e18))) }

func lasting(seconds float64) string {
	if seconds > (365 * units.Day).Std().Seconds() {
		return "over a year"
	}
	return roughly(max(units.Duration(1000*seconds), units.Second))
}

func sooner(a, b *int) *int {
	if a == nil || b != nil && *b < *a {
		return b
	}
	return a
}

func when(w plan.When) string {
	month := func(m *int) string {
		if m == nil {
			return "after year 10"
		}
		return fmt.Sprint("month ", *m)
	}
	if month(w.Earliest) == month(w.Latest) {
		return month(w.Likely)
	}
	return fmt.Sprintf("%s (%s to %s)", month(w.Likely), month(w.Earliest), month(w.Latest))
}

func lastMonth(d plan.Design) plan.Month { return d.Months[len(d.Months)-1] }

func planFinding(p *plan.Plan) string {
	goal := fmt.Sprintf("For %s over %s", plural(int64(p.Inputs.Players), "player"),
		plural(int64(p.Inputs.Months), "month"))
	sound := slices.DeleteFunc(slices.Clone(p.Designs), func(d plan.Design) bool { return d.Failure != "" })
	if len(sound) == 0 {
		return goal + ", no design can be recommended: each went wrong in the run."
	}
	byCost := func(a, b plan.Design) int {
		return cmp.Or(cmp.Compare(a.Total.Mid, b.Total.Mid), byRisk(a.Risk, b.Risk),
			cmp.Compare(lastMonth(a).Cores.Mid, lastMonth(b).Cores.Mid))
	}
	best := slices.MinFunc(sound, byCost)
	dearest := slices.MaxFunc(sound, byCost)
	text := fmt.Sprintf("%s, %s is projected to need %s servers by the end, and to cost %s in all", goal, best.Name,
		withRange(lastMonth(best).Servers, whole), withRange(best.Total, whole))
	if dearest.Total.Mid > best.Total.Mid {
		text += fmt.Sprintf(", against %s servers and %s for %s", whole(lastMonth(dearest).Servers.Mid),
			whole(dearest.Total.Mid), dearest.Name)
	}
	return text + "."
}

// planSummary has a column for each design.
func planSummary(p *plan.Plan) Table {
	t := Table{Header: []string{fmt.Sprint("projected, in month ", p.Inputs.Months)}}
	for _, d := range p.Designs {
		t.Header = append(t.Header, d.Name)
	}
	row := func(name string, cell func(plan.Design, plan.Month) string) {
		cells := []string{name}
		for _, d := range p.Designs {
			cells = append(cells, cmp.Or(cell(d, lastMonth(d)), unknown))
		}
		if slices.ContainsFunc(cells[1:], func(text string) bool { return text != unknown }) {
			t.Rows = append(t.Rows, cells)
		}
	}
	row("servers", func(_ plan.Design, m plan.Month) string { return withRange(m.Servers, whole) })
	row("sized by", func(_ plan.Design, m plan.Month) string { return m.SizedBy })
	row("disk", func(_ plan.Design, m plan.Month) string { return withRange(m.Disk, inBytes) })
	row("cost that month", func(_ plan.Design, m plan.Month) string { return withRange(m.Cost, whole) })
	row("cost of all months", func(d plan.Design, _ plan.Month) string { return withRange(d.Total, whole) })
	row("the smallest cluster runs out of", func(d plan.Design, _ plan.Month) string {
		if d.Limits[0].When.Likely == nil {
			return "nothing, most likely"
		}
		return d.Limits[0].Resource
	})
	row("in", func(d plan.Design, _ plan.Month) string {
		first := d.Limits[0].When
		for _, l := range d.Limits { // in another case, something else may run out first
			first.Earliest = sooner(first.Earliest, l.When.Earliest)
			first.Latest = sooner(first.Latest, l.When.Latest)
		}
		return when(first)
	})
	row(fmt.Sprintf("%d servers become %d, sharded, in", p.Inputs.Replication, plan.ShardedServers(2, p.Inputs)),
		func(d plan.Design, _ plan.Month) string {
			return orUnknown(d.Sharded, when)
		})
	row("largest partition, rows", func(_ plan.Design, m plan.Month) string {
		return orUnknown(m.PartitionRows, whole)
	})
	row("the job takes", func(_ plan.Design, m plan.Month) string { return optionalRange(m.Job, lasting) })
	row(fmt.Sprintf("a %s outage drains in", p.Inputs.Outage), func(_ plan.Design, m plan.Month) string {
		return withRange(m.Drain, lasting)
	})
	return t
}

func orUnknown[Figure plan.When | plan.Range | float64](x *Figure, show func(Figure) string) string {
	if x == nil {
		return unknown
	}
	return show(*x)
}

func optionalRange(r *plan.Range, show func(float64) string) string {
	return orUnknown(r, func(r plan.Range) string { return withRange(r, show) })
}

// monthTables returns what is paid for, and what is worth watching.
func monthTables(d plan.Design) (needs, details Table) {
	needs.Header = []string{"month", "servers", "disk", "cost", "cores at the peak", "rows per read"}
	details.Header = []string{
		"month", "sized by", "largest partition, rows", "the job takes", "a backlog drains in",
		"the measured server holds, a second",
	}
	for _, m := range d.Months {
		needs.Rows = append(needs.Rows, []string{
			whole(m.Month), withRange(m.Servers, whole), withRange(m.Disk, inBytes), withRange(m.Cost, whole),
			withRange(m.Cores, figure), figure(m.RowsPerRead),
		})
		details.Rows = append(details.Rows, []string{
			whole(m.Month), m.SizedBy, orUnknown(m.PartitionRows, whole), optionalRange(m.Job, lasting),
			withRange(m.Drain, lasting), optionalRange(m.Holds, figure),
		})
	}
	return needs, details
}

func figureTable(figures []plan.Figure) Table {
	t := Table{Header: []string{"figure", "value", "is", "from"}}
	for _, f := range figures {
		t.Rows = append(t.Rows, []string{f.Name, figure(f.Value) + " " + f.Unit, string(f.Basis), f.Source})
	}
	return t
}

func inputTable(p *plan.Plan) Table {
	in := p.Inputs
	t := figureTable(p.Load)
	for i, row := range [][3]string{
		{"players", count(int64(in.Players)), "--players"}, {"months", count(int64(in.Months)), "--months"},
		{"entries", figure(in.Entries) + " a player a week", p.Sources.Entries},
		{"reads", figure(in.Reads) + " a player a day", p.Sources.Reads},
		{"peak factor", figure(in.Peak), "--peak"}, {"replication", count(int64(in.Replication)), "--replication"},
		{"headroom", in.Headroom.String(), "--headroom"}, {"outage", in.Outage.String(), "--outage"},
		{"node cores", figure(in.NodeCores), "--node-cores"}, {"node memory", in.NodeMemory.String(), "--node-memory"},
		{"node disk", in.NodeDisk.String(), "--node-disk"},
		{"node price", figure(in.NodePrice) + " a month", "--node-price"},
	} {
		t.Rows = slices.Insert(t.Rows, i, []string{row[0], row[1], string(result.Assumed), row[2]})
	}
	return t
}

func planWarnings(p *plan.Plan) (warnings []string) {
	hardLimits := map[string]string{
		plan.Partition: "a partition passes the advised 100,000 rows",
		plan.Document:  "a document passes 16 MiB",
	}
	var guessed, onDisk []string
	for _, d := range p.Designs {
		if d.Failure != "" {
			warnings = append(warnings, d.Name+" "+d.Failure+" in the run, and is not recommended at any price.")
		}
		if d.Failure == "" && d.Risk != "" {
			warnings = append(warnings, fmt.Sprintf("%s was right in the run, but can go wrong: %s.", d.Name, d.Risk))
		}
		for _, l := range d.Limits {
			if what := hardLimits[l.Resource]; what != "" && within(l.When, p) {
				warnings = append(warnings, fmt.Sprintf("under %s %s in %s, and more servers do not help with that.",
					d.Name, what, when(l.When)))
			}
		}
		if slices.ContainsFunc(d.Figures, func(f plan.Figure) bool {
			return f.Name == "CPU a read" && f.Basis == result.Assumed
		}) {
			guessed = append(guessed, d.Name)
		}
		if within(d.OutgrowsMemory, p) {
			onDisk = append(onDisk, fmt.Sprintf("%s from month %d", d.Name, *d.OutgrowsMemory.Likely))
		}
	}
	if len(guessed) > 0 {
		warnings = append(warnings, "the CPU of "+list(guessed)+
			" is assumed, not measured, so the ranges are wide. A run in containers with --saturate 20ms measures it.")
	}
	if len(onDisk) > 0 {
		warnings = append(warnings, "a node has more data than memory under "+list(onDisk)+
			". Reads may then wait for the disk, whose speed this plan does not size.")
	}
	return append(warnings, p.Notes...)
}

func within(w plan.When, p *plan.Plan) bool {
	return w.Likely != nil && *w.Likely <= int(p.Inputs.Months)
}

func monthChart(p *plan.Plan, caption string, of func(plan.Month) float64) (*captionedChart, error) {
	lines := &plot{}
	designs := p.Designs[:min(len(p.Designs), len(palette()))]
	if len(designs) < len(p.Designs) {
		caption += fmt.Sprintf(", for the first %d of %d designs", len(designs), len(p.Designs))
	}
	for i, d := range designs {
		var values []float64
		lines.labels = nil
		for _, m := range d.Months {
			lines.labels = append(lines.labels, whole(m.Month))
			values = append(values, of(m))
		}
		lines.add(d.Name, i, values...)
	}
	drawn, err := lines.lines(false)
	return captioned(caption, drawn), err
}

// PlanDocument puts the decision first, and then everything that it rests on.
func PlanDocument(p *plan.Plan) (Document, error) {
	servers, serversErr := monthChart(p, "Servers, by month (projected; the likely case)",
		func(m plan.Month) float64 { return m.Servers.Mid })
	disk, diskErr := monthChart(p, "Disk in TB, by month (projected; the likely case)",
		func(m plan.Month) float64 { return m.Disk.Mid / 1e12 })
	blocks := []Block{
		{Table: planSummary(p), Charts: []*captionedChart{servers, disk}},
		prose(fmt.Sprintf("Each figure is the likely case, with the low and the high in brackets. "+
			"A server has %s cores and %s of disk, and costs %s a month.",
			figure(p.Inputs.NodeCores), p.Inputs.NodeDisk, figure(p.Inputs.NodePrice)),
			fmt.Sprintf("It is projected from a run of %s for %s, on %s. It takes a server's core to be as fast as "+
				"those, and every player to be there from the first day.",
				plural(p.From.Players, "player"), age(p.From.Weeks), p.From.Hardware)),
		notes(planWarnings(p)),
	}
	for _, d := range p.Designs {
		needs, details := monthTables(d)
		blocks = append(blocks, Block{
			Heading: d.Name + " on " + d.Server, Lines: []string{"Projected, at the end of each month:"}, Table: needs,
		},
			Block{Table: details, OnlyOnPage: true}, Block{Table: figureTable(d.Figures), Words: true})
	}
	formulas := Table{Header: []string{"figure", "formula"}}
	for _, f := range plan.Formulas() {
		formulas.Rows = append(formulas.Rows, f[:])
	}
	return Document{Title: "capacity plan for " + p.Scenario, Finding: planFinding(p), Blocks: append(blocks,
		Block{Heading: "Inputs", Table: inputTable(p), Words: true}, Block{
			Heading: "Formulas", Table: formulas, Words: true, OnlyOnPage: true,
		},
	)}, errors.Join(serversErr, diskErr)
}
