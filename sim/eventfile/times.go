package eventfile

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"

	"strconv"
	"strings"
	"time"

	"grind/units"
)

// DateOrder says how to read a date like 01/02/2026.
type DateOrder string

// The values of DateOrder. With none given, a date in the file that can be read only one way decides.
const (
	DayFirst   DateOrder = "dmy"
	MonthFirst DateOrder = "mdy"
)

const firstYear, lastYear = 1971, 2199

var (
	errAmbiguousDate = errors.New("could have the day, the month or the year first: pass --date-order dmy or mdy, " +
		"or write it like 2026-01-05T14:00:00Z")

	yearLast  = regexp.MustCompile(`^(\d\d?)([/.-])(\d\d?)[/.-](\d{4}|\d\d)(?:,?\s+(.*))?$`)
	yearFirst = regexp.MustCompile(`^(\d{4})[/.](\d\d?)[/.](\d\d?)(?:\s+(.*))?$`)
)

// timeParser reads the times of one file.
type timeParser struct {
	order    DateOrder
	layout   string // the last that worked: a file keeps to one
	zoneless bool   // some time named no zone, and was taken as UTC
	unix     bool   // some time could only be Unix seconds
}

// looksLikeTime is also true of a time that could be read in two ways.
func looksLikeTime(text string) bool {
	text = strings.TrimSpace(text)
	parser := timeParser{order: cmp.Or(evidentOrder(text), DayFirst), unix: true}
	_, err := parser.parse(text)
	return err == nil
}

func (p *timeParser) parse(text string) (units.Time, error) {
	t, err := time.Parse(cmp.Or(p.layout, time.RFC3339), text)
	if err != nil {
		t, err = p.parseAnySpelling(text)
	}
	if err == nil && (t.Year() < firstYear || t.Year() > lastYear) {
		err = fmt.Errorf("%q is not in the years %d to %d", text, firstYear, lastYear)
	}
	return units.TimeOf(t), err
}

func (p *timeParser) parseAnySpelling(text string) (time.Time, error) {
	if text == "" {
		return time.Time{}, errEmpty
	}
	// Unix time. Ten digits of seconds and thirteen of milliseconds cover the same years.
	if n, err := strconv.ParseUint(text, 10, 63); err == nil && len(text) == 10 {
		return time.Unix(int64(n), 0), p.checkUnixSeconds(text)
	} else if err == nil && len(text) == 13 {
		return time.UnixMilli(int64(n)), nil
	}
	iso, err := p.withISODate(strings.ReplaceAll(strings.ToUpper(text), "\u202F", " "))
	if err != nil {
		return time.Time{}, fmt.Errorf("%q %w", text, err)
	}
	if t, err := time.Parse(p.layout, iso); err == nil {
		return t, nil
	}
	// Go reads fractions of a second without being asked.
	for _, zone := range []string{"Z07:00", "Z0700", "", "Z07", " Z07:00", " Z0700", " UTC", " Z0700 UTC"} {
		for _, clock := range []string{"T15:04:05", " 15:04:05", "T15:04", " 15:04", " 3:04:05 PM", " 3:04 PM", ""} {
			if t, err := time.Parse(time.DateOnly+clock+zone, iso); err == nil {
				p.layout = time.DateOnly + clock + zone
				p.zoneless = p.zoneless || zone == ""
				return t, nil
			}
		}
	}
	return time.Time{}, fmt.Errorf("%q is not a time: write it like 2026-01-05T14:00:00Z", text)
}

// checkUnixSeconds refuses ten digits that could be a date without its punctuation, unless an earlier time has settled
// that.
// A two-digit year counts only from 20 on, where Unix time is past 2032.
func (p *timeParser) checkUnixSeconds(digits string) error {
	if digits[0] == '0' {
		return fmt.Errorf("%q begins with 0, which Unix seconds do not: write it like 2026-01-05T14:00:00Z", digits)
	}
	if p.unix {
		return nil
	}
	asHour, hourErr := time.Parse("2006010215", digits)
	asMinute, minuteErr := time.Parse("0601021504", digits)
	date := asHour
	switch {
	case hourErr == nil && asHour.Year() >= firstYear && asHour.Year() <= lastYear:
	case minuteErr == nil && digits >= "20":
		date = asMinute
	default:
		p.unix = true
		return nil
	}
	return fmt.Errorf("%q could be %s or Unix seconds: write it like 2026-01-05T14:00:00Z, or as Unix milliseconds",
		digits, date.Format("2 January 2006 at 15:04"))
}

// withISODate respells the dates that spreadsheets write as year-month-day.
func (p *timeParser) withISODate(text string) (string, error) {
	var year, month, day, clock string
	if m := yearFirst.FindStringSubmatch(text); m != nil {
		year, month, day, clock = m[1], m[2], m[3], m[4]
	} else if m := yearLast.FindStringSubmatch(text); m != nil {
		year, month, day, clock = m[4], m[3], m[1], m[5]
		if len(year) == 2 && m[2] == "-" {
			return "", errors.New("could have the year first or last: write all four digits of it")
		}
		if len(year) == 2 {
			year = "20" + year
		}
		p.order = cmp.Or(p.order, evidentOrder(text))
		if p.order == "" && (pad(day) != pad(month) || mayBeYearFirst(m)) {
			return "", errAmbiguousDate
		}
		if p.order == MonthFirst {
			month, day = day, month
		}
	} else {
		return text, nil
	}
	return strings.TrimSpace(year + "-" + pad(month) + "-" + pad(day) + " " + clock), nil
}

func pad(number string) string { return strings.Repeat("0", 2-len(number)) + number }

// mayBeYearFirst takes a match of yearLast. 26/01/05 is as likely to be 5 January 2026 as a day of 2005.
func mayBeYearFirst(m []string) bool {
	_, err := time.Parse("06/01/02", m[1]+"/"+m[3]+"/"+m[4])
	return err == nil && m[1] >= "20"
}

// evidentOrder returns the only order in which a date makes sense, if there is just one.
func evidentOrder(text string) DateOrder {
	switch m := yearLast.FindStringSubmatch(text); {
	case m == nil || mayBeYearFirst(m):
		return ""
	case pad(m[1]) > "12" || m[2] == "." && pad(m[3]) <= "12": // countries that write dots put the day first
		return DayFirst
	case pad(m[3]) > "12":
		return MonthFirst
	}
	return ""
}
