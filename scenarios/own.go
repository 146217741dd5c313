package scenarios

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"grind/input"
	"grind/service/custom"
	"grind/units"
)

// OwnDesign is the design of every variant that has steps of its own.
const OwnDesign = "own"

const longestSettle = units.Hour

// The longest window is also the longest TTL that CQL takes.
const shortestWindow, longestWindow = units.Minute, 20 * 365 * units.Day

// Expect says what a read of the user's own design must give. It has one of the first four.
type Expect struct {
	Sum    string   `yaml:"sum" json:"sum,omitempty"`
	Count  string   `yaml:"count" json:"count,omitempty"` // any value, such as true
	Max    string   `yaml:"max" json:"max,omitempty"`
	Latest string   `yaml:"latest" json:"latest,omitempty"`
	By     []string `yaml:"by" json:"by,omitempty"`
	// Within declares an expiry that is meant: only the events of so long before the read count.
	Within *units.Duration `yaml:"within" json:"within,omitempty"`
}

// Columns gives the headings of an event file's, where they are not grind's names for them.
type Columns map[string]string

func (s *Scenario) compileExpect(fault func(key, reason string)) *custom.Expect {
	fields := s.Traffic.OwnFields()
	expect := &custom.Expect{}
	ops := 0
	find := func(key, name string) custom.Field {
		var names []string
		for _, field := range fields {
			names = append(names, field.Name)
			if field.Name == name {
				return field
			}
		}
		fault("expect."+key, fmt.Sprintf("the traffic has no field %q: %s", name, input.Suggest(name, names)))
		return custom.Field{Name: name, Kind: custom.Int}
	}
	given := cmp.Or(s.Expect, &Expect{})
	for op, name := range map[custom.Op]string{
		custom.Sum: given.Sum, custom.Count: given.Count, custom.Max: given.Max, custom.Latest: given.Latest,
	} {
		if name != "" {
			ops++
			expect.Op = op
			expect.Of = custom.CountColumn()
			if op != custom.Count {
				expect.Of = find(string(op), name)
			}
		}
	}
	if ops != 1 {
		fault("expect", "must say what a read gives, with one of sum, count, max and latest, such as {sum: amount, "+
			"by: [currency]}")
	} else if kind := expect.Of.Kind; expect.Op == custom.Sum && kind != custom.Int && kind != custom.Float {
		fault("expect.sum", fmt.Sprintf("needs a number, and %s is %s", expect.Of.Name, kind))
	}
	for i, name := range given.By {
		expect.By = append(expect.By, find(fmt.Sprint("by.", i), name))
		if name == expect.Of.Name || slices.Contains(given.By[:i], name) {
			fault(fmt.Sprint("expect.by.", i), name+" is used twice")
		}
	}
	if given.Within != nil {
		expect.Within = *given.Within
		if expect.Within < shortestWindow || expect.Within > longestWindow {
			fault("expect.within", "must be from 1m to 20 years, such as 7d")
		}
		for _, field := range fields {
			if slices.Contains(custom.WindowParams(), field.Name) {
				fault("expect.within",
					fmt.Sprintf("gives a meaning to :%s, so the field of that name needs another", field.Name))
			}
		}
	}
	return expect
}

// OwnDesign returns a variant's, once its store and its grace are known.
func (s *Scenario) OwnDesign(v Variant) (*custom.Design, error) {
	design, err := custom.Compile(v.Spec, custom.Language(v.Store.Protocol()), s.Traffic.OwnFields(),
		s.compileExpect(func(string, string) {}))
	if err == nil {
		design.Grace = orZero(v.Grace)
	}
	return design, err
}

func (s *Scenario) checkOwn(fault func(key, reason string)) {
	s.Traffic.CheckFields(s.Events != "", func(key, reason string) { fault("traffic."+key, reason) })
	s.compileExpect(fault)
	known := []string{"event_id", "player", "occurred_at", "delivered_at"}
	for _, field := range s.Traffic.OwnFields() {
		known = append(known, field.Name)
	}
	for name := range s.Columns {
		if !slices.Contains(known, name) {
			fault("columns."+name, "is not a column: "+input.Suggest(name, known))
		}
	}
}

// resolveOwn checks what the steps themselves do not show.
func (v *Variant) resolveOwn(fault func(key, reason string)) {
	switch {
	case v.Design != OwnDesign:
		fault("design", "cannot go with steps of the variant's own: remove one or the other")
	case !v.Store.IsServer():
		fault("store", "must be a server for a design of your own: cassandra, scylla, mongo, or a cql://, "+
			"mongodb:// or http:// URL")
	case len(v.Write.Each()) == 0 || len(v.Read.Each()) == 0:
		fault("name", "a design of your own needs write and read steps")
	case v.Headers != nil && !v.Store.IsService():
		fault("headers", "are for a service")
	case v.Settle > longestSettle:
		fault("settle", fmt.Sprint("may be at most ", longestSettle))
	case v.Compaction != "" || v.Compression != "":
		fault("schema", "is your own, so set its compaction and compression there, and not as options")
	case v.Skew != nil || v.Job == nil && (v.Period != nil || v.Grace != nil):
		fault("name", "a design of your own takes period and grace only beside a job, and no skew")
	case v.Job != nil:
		v.Period = cmp.Or(v.Period, new(units.Day))
		if *v.Period < units.Minute || *v.Period > maxPeriod || orZero(v.Grace) > maxPeriod {
			fault("period", fmt.Sprintf("must be from 1m to %s, and grace no longer than that", maxPeriod))
		}
	}
}

// readSchemas tells the steps which file they are in, and puts the statements of each .cql file in place of its name.
func (s *Scenario) readSchemas(path string) error {
	for i := range s.Variants {
		v := &s.Variants[i]
		for _, n := range []*custom.Node{v.Schema, v.Write, v.Read, v.Job} {
			n.From(path)
		}
		var statements []*custom.Node
		for _, n := range v.Schema.Each() {
			name := n.String()
			if !n.IsText() || !strings.EqualFold(filepath.Ext(name), ".cql") {
				statements = append(statements, n)
				continue
			}
			if !filepath.IsAbs(name) {
				name = filepath.Join(filepath.Dir(path), name)
			}
			text, err := readSchemaFile(name)
			if err != nil {
				return n.Errorf("%w", err)
			}
			statements = append(statements, custom.SplitCQL(text, name, 1)...)
		}
		if v.Schema != nil {
			v.Schema = &custom.Node{Shape: custom.List, Items: statements, File: v.Schema.File, Line: v.Schema.Line}
		}
	}
	return nil
}

func readSchemaFile(name string) (string, error) {
	file, err := os.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)),
		maxFileBytes+1))
	if len(text) > maxFileBytes {
		err = fmt.Errorf("%s is larger than 1 MiB", name)
	}
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)), err
}
