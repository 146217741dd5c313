// Package reports turns a Result into something to read. Every format takes its words and numbers from the same
// few functions, so two outputs of one run cannot disagree.
package reports

import (
	"math"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"grind/reports/result"
	"grind/units"
)

// unknown stands for a figure that was not measured.
const unknown = "-"

// figure rounds to three significant digits, but never drops digits before the point.
func figure(x float64) string {
	if x == 0 {
		return "0"
	}
	scale := math.Pow(10, max(2-math.Floor(math.Log10(math.Abs(x))), 0))
	return humanize.Commaf(math.Round(x*scale) / scale)
}

func exactly(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }

func optional(x *float64) string {
	if x == nil {
		return unknown
	}
	return figure(*x)
}

func count(n int64) string { return humanize.Comma(n) }

// plural counts things: 1 entry, 2 entries.
func plural(n int64, noun string) string {
	return count(n) + " " + english.PluralWord(int(n), noun, "")
}

func percent(part, whole int64) string {
	if share := result.Ratio(100*part, whole); share != nil {
		return figure(*share) + "%"
	}
	return unknown
}

func age(weeks float64) string {
	if weeks == math.Trunc(weeks) {
		return plural(int64(weeks), "week")
	}
	return plural(int64(math.Round(weeks*7)), "day")
}

func size(bytes int64) string { return humanize.Bytes(uint64(bytes)) }

// roughly rounds a duration to what matters at its scale.
func roughly(d units.Duration) string {
	step := units.Millisecond
	if d >= units.Hour {
		step = units.Minute
	} else if d >= units.Second {
		step = units.Second
	}
	return ((d + step/2) / step * step).String()
}

func moment(t units.Time) string { return t.UTC().Format("Mon 2 Jan 2006 15:04:05") }

func list(items []string) string { return english.WordSeries(items, "and") }

func sentence(text string) string { return strings.ToUpper(text[:1]) + text[1:] + "." }

func share(x *float64) string {
	if x == nil {
		return unknown
	}
	return figure(100**x) + "%"
}

func yesOrNo(answer bool) string {
	if answer {
		return "yes"
	}
	return "no"
}
