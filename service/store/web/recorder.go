package web

import (
	"context"

	"grind/service/custom"
)

// Recorded is a request of a user's own design that was not sent.
type Recorded struct {
	Step    *custom.Step
	Path    string
	Headers map[string]string
	Body    []byte
	// AlsoAccepts is the statuses that would have counted as success, beside those from 200 to 299.
	AlsoAccepts []int
}

// Recorder is a custom.Engine that passes its requests on in place of sending them. Its steps have no rows.
type Recorder func(Recorded)

// Prepare implements custom.Engine.
func (r Recorder) Prepare(_ context.Context, step *custom.Step, _ [][]custom.Value) (custom.Statement, error) {
	return recordedStatement{statement: &statement{Host: &Host{}, step: step}, record: r}, nil
}

type recordedStatement struct {
	*statement
	record Recorder
}

func (s recordedStatement) Run(_ context.Context, r *custom.Request, _ func([]custom.Value) error) error {
	headers := map[string]string{}
	for name, value := range s.step.Headers {
		headers[name] = value.Fill(r.Args, escapeInHeader)
	}
	s.record(Recorded{
		Step: s.step, Path: s.step.Path.Text(r.Args, escapeInURL), Headers: headers, Body: s.body(r.Args),
		AlsoAccepts: s.alsoAccepts(r),
	})
	return nil
}
