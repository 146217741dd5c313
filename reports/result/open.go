package result

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"unicode"

	encoding "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"grind/input"
)

// File is what a result is called in its folder.
const File = "result.json"

const largestFile = 1 << 30

// Open reads a result's file, or its folder. It refuses any that it cannot take whole.
func Open(path string) (*Result, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		path = filepath.Join(path, File)
	} else if err == nil && info.Size() > largestFile {
		return nil, input.Errorf("%s is over 1 GiB, and so is not a result", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, input.Errorf("reading the result: %w", err)
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, encoding.BOMOverride(transform.Nop)), largestFile))
	if err != nil {
		return nil, input.Errorf("reading the result: %w", err)
	}
	return decode(path, text)
}

func decode(path string, text []byte) (*Result, error) {
	line := func(offset int64) int { return 1 + bytes.Count(text[:min(offset, int64(len(text)))], []byte("\n")) }
	var head struct{ Format int } // first and alone, since a later format may give any other key another type
	var r Result
	err := json.NewDecoder(bytes.NewReader(text)).Decode(&head)
	if err == nil && head.Format <= Format {
		err = json.Unmarshal(text, &r)
	}
	if syntax, is := errors.AsType[*json.SyntaxError](err); is {
		return nil, input.Errorf("%s:%d: this is not a result.json, or it is damaged: %w", path, line(syntax.Offset),
			err)
	} else if mistyped, is := errors.AsType[*json.UnmarshalTypeError](err); is {
		return nil, input.Errorf("%s:%d: this is not a result.json, or it is damaged: %q cannot be %s", path,
			line(mistyped.Offset), mistyped.Field, mistyped.Value)
	}
	switch {
	case errors.Is(err, io.EOF):
		return nil, input.Errorf("%s is empty: it was truncated, or its run never wrote it", path)
	case errors.Is(err, io.ErrUnexpectedEOF):
		return nil, input.Errorf("%s:%d: the result is truncated: it ends in the middle. Copy it again, "+
			"or repeat the run", path, line(int64(len(text))))
	case err != nil:
		return nil, input.Errorf("%s is damaged: %w", path, err)
	case head.Format > Format:
		return nil, input.Errorf("%s is in format %d, which is newer than this grind reads (%d): upgrade grind", path,
			head.Format, Format)
	case head.Format < 1 || len(r.Variants) == 0 || len(r.Scenario) == 0:
		return nil, input.Errorf("%s is not a result.json: it lacks a format, a scenario or variants", path)
	}
	if damage := cmp.Or(r.inconsistency(), r.missingKey(text)); damage != "" {
		return nil, input.Errorf("%s is damaged: %s", path, damage)
	}
	return &r, nil
}

// inconsistency finds what no run would have written, and the reports rely on.
func (r *Result) inconsistency() string {
	first := &r.Variants[0]
	for i := range r.Variants {
		switch v := &r.Variants[i]; {
		case v.Name == "" || strings.ContainsFunc(v.Name+r.Name, unicode.IsControl) || r.Find(v.Name) != v:
			return "each variant must have a name of its own, on one line"
		case !r.Partial && (len(v.Ages) == 0 || len(v.Ages) != len(first.Ages)):
			return "the variant " + v.Name + " lacks some ages"
		case !r.Partial && (!v.Audit.hasSameParts(first.Audit) || (v.CurveChange == nil) != (r.CurveChange == nil)):
			return "the variant " + v.Name + " lacks part of its audit"
		}
	}
	if slices.ContainsFunc(r.Thresholds, func(v Verdict) bool { return v.Outcome == Failed && v.Value == nil }) {
		return "a threshold has failed, and has no value"
	}
	return ""
}

// hasSameParts reports whether two audits have the same domain's part, or both have none.
func (a Audit) hasSameParts(other Audit) bool {
	for field, part := range reflect.ValueOf(a).Fields() {
		if field.Anonymous && part.IsZero() != reflect.ValueOf(other).FieldByIndex(field.Index).IsZero() {
			return false
		}
	}
	return true
}
