package web

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/valyala/fasthttp"

	"grind/input"
	"grind/service/custom"
)

type statement struct {
	*Host
	step    *custom.Step
	rows    string // paths, as gjson spells them
	columns []string
}

func pathOf(parts []string) string {
	escaped := make([]string, len(parts))
	for i, part := range parts {
		escaped[i] = gjson.Escape(part)
	}
	return strings.Join(escaped, ".")
}

// Prepare implements custom.Engine. A service cannot be asked about a request without being sent it.
func (h *Host) Prepare(_ context.Context, step *custom.Step, _ [][]custom.Value) (custom.Statement, error) {
	s := &statement{Host: h, step: step, rows: pathOf(step.Rows)}
	for _, column := range step.Columns {
		s.columns = append(s.columns, pathOf(column.Path))
	}
	return s, nil
}

func escapeInURL(before, arg string) string {
	if strings.Contains(before, "?") {
		return url.QueryEscape(arg)
	} else if strings.Trim(arg, ".") == "" { // which would be a step up the path
		return strings.ReplaceAll(arg, ".", "%2E")
	}
	return url.PathEscape(arg)
}

// escapeInHeader keeps a value on its line.
func escapeInHeader(_, arg string) string {
	if strings.ContainsFunc(arg, func(r rune) bool { return r < ' ' }) {
		return url.PathEscape(arg)
	}
	return arg
}

func (s *statement) body(args []custom.Value) []byte {
	if s.step.Body == nil {
		return nil
	}
	return s.step.Body.AppendJSON(make([]byte, 0, 256), args)
}

// alsoAccepts takes a 404 to a GET for no rows, and a 409 to a redelivery for an acknowledgement.
func (s *statement) alsoAccepts(r *custom.Request) (statuses []int) {
	if s.step.Verb == http.MethodGet {
		statuses = append(statuses, http.StatusNotFound)
	}
	if r.Repeat {
		statuses = append(statuses, http.StatusConflict)
	}
	return statuses
}

func (s *statement) Run(ctx context.Context, r *custom.Request, visit func([]custom.Value) error) error {
	path := s.step.Path.Text(r.Args, escapeInURL)
	body := s.body(r.Args)
	if !s.step.ReturnsRows() {
		r.Usage.RowsWritten++
		r.Usage.BytesWritten += int64(len(body))
	}
	return s.Do(ctx, s.step.Verb, path, body, func(header *fasthttp.RequestHeader) {
		for name, value := range s.step.Headers {
			header.Set(name, value.Fill(r.Args, escapeInHeader))
		}
	}, func(status int, answer []byte) error {
		if r.Witness.Wants() {
			r.Witness.Hear(fmt.Sprintf("%d %s", status, answer))
		}
		switch {
		case status == http.StatusNoContent, status/100 != 2 && slices.Contains(s.alsoAccepts(r), status):
			return nil
		case status/100 != 2:
			err := fmt.Errorf("the service answers %s with %d: %.300q", s.step.Verb, status,
				strings.TrimSpace(string(answer)))
			if status < http.StatusInternalServerError && !invitesRetry(status) {
				return input.Errorf("%w", err)
			}
			return err
		case !s.step.ReturnsRows():
			return nil
		}
		r.Usage.BytesRead += int64(len(answer))
		return s.readRows(string(answer), func(row []custom.Value) error { r.Usage.RowsRead++; return visit(row) })
	})
}

func (s *statement) readRows(answer string, visit func([]custom.Value) error) (err error) {
	if !gjson.Valid(answer) {
		return input.Errorf("the answer is not JSON: %.200q", answer)
	}
	rows := gjson.Parse(answer)
	row := make([]custom.Value, len(s.columns))
	if s.rows != "" {
		rows = rows.Get(s.rows)
		if !rows.Exists() {
			return nil // as from a service that leaves out an empty list
		}
	}
	isKeyed := s.step.MayBeKeyed() && rows.IsObject() && !rows.Get(s.columns[0]).Exists()
	take := func(key, item gjson.Result) bool {
		clear(row)
		if item.IsObject() {
			for i := 0; i < len(row) && err == nil; i++ {
				if s.step.Columns[i].Used {
					row[i], err = valueOf(item.Get(s.columns[i]))
				}
			}
		} else { // a bare value
			var value custom.Value
			value, err = valueOf(item)
			if rows.IsArray() {
				value = s.step.ListedValue(value)
			}
			row[s.step.ValueColumn()] = value
		}
		if isKeyed {
			row[0] = custom.TextOf(key.Str)
		}
		if err == nil {
			err = visit(row)
		}
		return err == nil
	}
	if rows.IsArray() || isKeyed || isEmptyObject(rows) {
		rows.ForEach(take)
	} else {
		take(gjson.Result{}, rows)
	}
	return err
}

func isEmptyObject(r gjson.Result) bool {
	return r.IsObject() && strings.Trim(r.Raw, "{} \t\r\n") == ""
}

func valueOf(r gjson.Result) (custom.Value, error) {
	switch {
	case !r.Exists():
		return custom.Value{}, nil
	case r.Type == gjson.Null:
		return custom.Value{Kind: custom.Null}, nil
	case r.Type == gjson.String:
		return custom.TextOf(r.Str), nil
	case r.IsBool():
		return custom.BoolOf(r.Bool()), nil
	case r.Type == gjson.JSON:
		return custom.Value{},
			errors.New("a value that is needed is a list or an object: lead to the rows with rows, a JSON Pointer")
	}
	return custom.ParseNumber(r.Raw)
}

func (s *statement) Show(args []custom.Value) string {
	lines := []string{s.step.Verb + " " + s.Base + s.step.Path.Text(args, escapeInURL)}
	for _, name := range slices.Sorted(maps.Keys(s.step.Headers)) {
		lines = append(lines, name+": "+s.step.Headers[name].Fill(args, escapeInHeader))
	}
	if body := s.body(args); body != nil {
		lines = append(lines, string(body))
	}
	return strings.Join(lines, "\n  ")
}

// Inspect knows nothing of what lies behind a service.
func (*statement) Inspect(context.Context, []custom.Value) (custom.Facts, error) {
	return custom.Facts{}, nil
}
