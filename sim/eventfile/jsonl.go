package eventfile

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"strings"

	"github.com/tidwall/gjson"
)

type jsonRows struct {
	path    string
	lines   *bufio.Scanner
	line    int
	columns map[string]int // by key as written; -1 for one that means nothing
}

func newJSONRows(path string, text io.Reader) rows {
	lines := bufio.NewScanner(text)
	lines.Buffer(make([]byte, headBytes), maxLineBytes)
	return &jsonRows{path: path, lines: lines, columns: map[string]int{}}
}

func (j *jsonRows) next(r *row) error {
	for j.lines.Scan() {
		j.line++
		if text := j.lines.Text(); strings.TrimSpace(text) != "" {
			return j.parse(text, r)
		}
	}
	err := j.lines.Err()
	if errors.Is(err, bufio.ErrTooLong) {
		err = errLongLine
	}
	if err != nil {
		return invalidLine(j.path, j.line+1, "%w", err)
	}
	return io.EOF
}

func (j *jsonRows) parse(text string, r *row) error {
	r.line = j.line
	clear(r.values)
	clear(r.positions)
	object := gjson.Parse(text)
	if !object.IsObject() || !gjson.Valid(text) {
		return invalidLine(j.path, j.line, "not valid JSON Lines: each line must be one whole JSON object")
	}
	var invalid error
	var unmet []string
	object.ForEach(func(key, value gjson.Result) bool {
		c, met := j.columns[key.Str]
		if !met {
			c = r.findColumn(key.Str)
			if len(j.columns) < maxKeysRemembered {
				j.columns[strings.Clone(key.Str)] = c
			}
			if c < 0 {
				unmet = append(unmet, key.Str)
			}
		}
		if c < 0 {
			return true
		}
		repeated := r.positions[c] != 0
		r.positions[c] = value.Index + 1
		if kind := r.Columns[c].Kind; kind.isPacked() && value.IsBool() || kind == NameSet && value.IsArray() {
			r.values[c] = value.Raw
		} else {
			r.values[c], invalid = scalar(value)
		}
		if repeated {
			invalid = errors.New("the key comes twice")
		}
		if invalid != nil {
			invalid = r.invalidValue(j.path, c, invalid)
		}
		return invalid == nil
	})
	for _, key := range unmet {
		if err := r.misspelling(key, r.positions); err != nil {
			return cmp.Or(invalid, invalidLine(j.path, j.line, "%w", err))
		}
	}
	return invalid
}

const maxKeysRemembered = 1000

// scalar returns a value's text. It sees through mongoexport's wrappers, such as {"$date": ...}.
func scalar(value gjson.Result) (string, error) {
	switch value.Type {
	case gjson.String, gjson.Null:
		return value.Str, nil
	case gjson.Number:
		return value.Raw, nil // as written: a float64 would round a long id
	case gjson.JSON:
		if inner := value.Map(); len(inner) == 1 {
			for key, wrapped := range inner {
				if strings.HasPrefix(key, "$") && (!wrapped.IsObject() || key == "$date") {
					return scalar(wrapped)
				}
			}
		}
	}
	return "", errors.New("must be a string or a number")
}
