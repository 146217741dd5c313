package reports

import (
	"io"
	"maps"
	"slices"
	"strings"

	"grind/input"
	"grind/reports/result"
)

// Formats is the ways in which one thing can be written, by name.
type Formats map[string]func(io.Writer) error

// Formats returns the ways to write a document. Text is wrapped at width, unless that is 0.
func (d Document) Formats(width int) Formats {
	return Formats{
		"text": func(out io.Writer) error { return d.Text(out, width) }, "markdown": d.Markdown, "html": d.HTML,
	}
}

// FormatsOf returns the ways to write a result.
func FormatsOf(r *result.Result, width int) Formats {
	formats := Summary(r).Formats(width)
	for name, write := range map[string]func(io.Writer, *result.Result) error{
		"html": HTML, "junit": JUnit, "csv": CSV, "hdr": HistogramLog, "benchstat": Benchmarks,
	} {
		formats[name] = func(out io.Writer) error { return write(out, r) }
	}
	return formats
}

// Write writes the format that has a name.
func (f Formats) Write(out io.Writer, name string) error {
	if write, known := f[strings.ToLower(name)]; known {
		return write(out)
	}
	return input.Errorf("unknown format %q: %s", name, input.Suggest(name, slices.Sorted(maps.Keys(f))))
}

// numbersAt returns a variant's known numbers at one age. The audit and the like belong to the final one.
func numbersAt(v *result.Variant, age int) map[string]*float64 {
	if age < len(v.Ages)-1 {
		v = &result.Variant{Age: v.Ages[age]}
	}
	numbers := v.Numbers()
	maps.DeleteFunc(numbers, func(path string, value *float64) bool {
		unaudited := v.Audit.PlayersChecked == 0 && strings.HasPrefix(path, "audit.")
		return value == nil || unaudited || v.Name == "" && strings.HasPrefix(path, "loaded.")
	})
	return numbers
}
