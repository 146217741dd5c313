package reports

import (
	"cmp"
	"fmt"
	"strings"

	"grind/reports/result"
)

// domain is what one domain adds to every report. An implementation embeds generic, and overrides what it has more to
// say about.
type domain interface {
	// recognizes reports whether a variant has this domain's part of a result.
	recognizes(v *result.Variant) bool
	// finding is the headline of a complete run without faults.
	finding(r *result.Result) string
	// costColumns come before the number of wrong players in the main table, and harmColumns after it.
	costColumns(r *result.Result) []column
	harmColumns() []column
	// harm says what a wrong variant did, in phrases such as "loses 12 XP".
	harm(a result.Audit) []string
	// sections are the tables after the main one.
	sections(r *result.Result) []Section
	// explain tells the story of a wrong answer, or is "" if the example is not one of this domain's.
	explain(e result.Example) string
	// costNote says what the total cost is, or is "" if the main table does not have one.
	costNote(r *result.Result) string
	// rowsNote ends the sentence "Rows are".
	rowsNote() string
	// warnings lists what makes a variant's figures less than they seem.
	warnings(v *result.Variant) []string
	// page is what only report.html shows.
	page(r *result.Result) (domainPage, error)
	// advice follows the tables of a summary.
	advice(r *result.Result) string
	// showsRisks reports whether the run is itself a study of its designs' known weaknesses, which then need no note.
	showsRisks(r *result.Result) bool
}

// domains is the one table of them. A domain that is not listed is reported as generic.
func domains() []domain {
	return []domain{xpDomain{}, leaderboardDomain{}, profileDomain{}, ownDomain{}}
}

func domainOf(r *result.Result) domain {
	for _, d := range domains() {
		if len(r.Variants) > 0 && d.recognizes(&r.Variants[0]) {
			return d
		}
	}
	return generic{}
}

// domainPage is a domain's charts and illustrations.
type domainPage struct {
	// ChartSections follow the tables.
	ChartSections []chartSection
	// Timeline illustrates one wrong answer.
	Timeline *timeline
}

type chartSection struct {
	ID, Title, Text string
	Charts          []*captionedChart
}

// generic reports only what every domain has: rows, cost, latency and the players whose answers are wrong.
type generic struct{}

func (generic) recognizes(*result.Variant) bool         { return true }
func (generic) harmColumns() []column                   { return nil }
func (generic) harm(result.Audit) []string              { return nil }
func (generic) sections(*result.Result) []Section       { return nil }
func (generic) warnings(*result.Variant) []string       { return nil }
func (generic) rowsNote() string                        { return "simulated" }
func (generic) page(*result.Result) (domainPage, error) { return domainPage{}, nil }
func (generic) advice(*result.Result) string            { return "" }
func (generic) showsRisks(*result.Result) bool          { return false }

func (generic) finding(r *result.Result) string {
	return findingOf(r, savingClause(variantsOf(r), "rows"))
}

func (generic) costColumns(*result.Result) []column {
	return append([]column{rowsPerRead("rows"), totalCost()}, readLatencyColumns()...)
}

func (generic) costNote(*result.Result) string {
	return "Total cost is the rows read and written for each delivery: its share of reads, its write and the job."
}

func (generic) explain(e result.Example) string {
	answer := fmt.Sprintf("%s's %s is %s and should be %s.", e.Player, cmp.Or(e.Subject, "answer"), count(e.Actual),
		count(e.Expected))
	return strings.TrimSpace(answer + " " + explainCommonCause(e.Cause))
}
