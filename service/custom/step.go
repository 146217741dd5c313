package custom

import (
	"regexp"
	"slices"
	"strings"

	"grind/input"
	"grind/secret"
)

// Step is one statement, command or request, or a fold of earlier results.
type Step struct {
	*Node
	Params []Param
	// Columns is what is wanted of each row. It begins with those of the Expect.
	Columns []Column
	// Rows leads to the rows inside each document or answer. It is nil if that is itself the row, or the list of them.
	Rows []string

	// CQL has a marker for each of Params.
	CQL string
	// Float32 is set by an Engine that finds the folded value in a column of 32 bits.
	Float32 bool
	// Verb is a MongoDB command's name or an HTTP method, and Body the command or the JSON.
	Verb       string
	Body, Path *Template
	Headers    map[string]Parts

	names      []string // of the Columns, as the design knows them
	groups     int      // of them, from the first
	counts     bool     // the Expect is a count
	renames    *Node
	as         string
	kept       bool  // a later step uses its rows
	answers    bool  // its rows are part of the read's answer
	each       Param // with no Name if it runs once
	last       int   // buckets at most, or 0
	until      int   // rows at which it stops, or 0
	needs      []int // the results that must have rows
	unlessRows []int // and those that must not
	folds      []int
	otherwise  *Node
	statement  Statement
}

// Column is one that a step wants.
type Column struct {
	// Path is its name in the store, with more parts if it lies inside another.
	Path []string
	// A column that is Used is looked for, and one that is Required must be there.
	Used, Required bool
}

func (s *Step) want(name string) {
	path := name
	if renamed := s.renames.Get(name); renamed != nil {
		path = renamed.String()
	}
	s.names = append(s.names, name)
	s.Columns = append(s.Columns, Column{Path: strings.Split(path, ".")})
}

// requireFolded marks the columns without which its rows cannot be folded.
func (s *Step) requireFolded(e *Expect) {
	for i := range len(e.By) + 1 {
		s.Columns[i].Used, s.Columns[i].Required = true, s.Columns[i].Required || i < len(e.By) || e.Op != Count
	}
	when := &s.Columns[len(e.By)+1]
	when.Used = when.Used || e.Op == Latest
}

// MayBeKeyed reports whether its rows may be the keys of an object, which are then the one group of the Expect, with
// their values.
func (s *Step) MayBeKeyed() bool { return s.groups == 1 && s.Columns[0].Used }

// ValueColumn is the place of the one that is folded.
func (s *Step) ValueColumn() int { return s.groups }

// BindsValue reports whether an argument is the value that is folded, from the event or from an earlier step.
func (s *Step) BindsValue(arg int) bool {
	name := s.Params[arg].Name
	return name[strings.LastIndexByte(name, '.')+1:] == s.names[s.groups]
}

// SeeksCount reports whether its rows are counted, and the design has not said which column holds a count.
func (s *Step) SeeksCount() bool { return s.counts && s.renames.Get(CountColumn().Name) == nil }

// ListedValue is what a bare value in a list stands for.
// Where rows are counted, one that is not a number, such as an id, is a row.
func (s *Step) ListedValue(v Value) Value {
	if _, isWhole := v.whole(); s.counts && v.Kind > Null && (!isWhole || v.Kind == Time) {
		return Value{}
	}
	return v
}

// ReturnsRows reports whether anything uses them.
func (s *Step) ReturnsRows() bool { return s.answers || s.kept }

// IsPlain reports whether the step runs exactly once, on nothing but the event.
func (s *Step) IsPlain() bool {
	return s.each.Name == "" && s.needs == nil && s.unlessRows == nil && s.folds == nil &&
		!slices.ContainsFunc(s.Params, Param.IsResult)
}

func controlKeys() []string {
	return []string{"as", "each", "last", "until", "if", "unless", "else", "lookup", "columns", "rows", "fold"}
}

var resultName = regexp.MustCompile(`^[A-Za-z_]\w*$`)

func (s *scope) compile(n *Node) error {
	step := &Step{
		Node: n, renames: n.Get("columns"), otherwise: n.Get("else"), groups: len(s.Expect.By),
		counts: s.Expect.Op == Count,
	}
	s.step = step
	for _, name := range s.Expect.Columns() {
		step.want(name)
	}
	if n.Shape == List || n.Shape == Scalar && (!s.dialect.takesText || !n.IsText()) {
		return n.Errorf("a step for %s must be keys with values; docs/own-designs.md has examples", s.Language)
	}
	if err := s.compileControl(n); err != nil {
		return err
	}
	rest := &Node{Shape: Map, File: n.File, Line: n.Line}
	for i, key := range n.Keys {
		if !slices.Contains(controlKeys(), key) {
			rest.Keys = append(rest.Keys, key)
			rest.Items = append(rest.Items, n.Items[i])
		}
	}
	step.answers = s.purpose == Read && step.folds == nil && n.Get("lookup").String() != "true"
	if step.answers {
		step.requireFolded(s.Expect)
	}
	if step.folds != nil {
		return onlyKeys(rest)
	}
	return s.dialect.compileStep(s, rest)
}

func (s *scope) compileControl(n *Node) (err error) {
	step := s.step
	if as := n.Get("as"); as != nil {
		_, taken := s.result(as, as.String())
		step.as = as.String()
		if !resultName.MatchString(step.as) || taken == nil || slices.Contains(Reserved(), step.as) {
			return as.Errorf("as must be a name of letters and digits that nothing else has")
		}
	}
	for key, into := range map[string]*[]int{"if": &step.needs, "unless": &step.unlessRows, "fold": &step.folds} {
		for _, name := range n.Get(key).Each() {
			index, err := s.result(name, name.String())
			if err != nil {
				return err
			}
			*into = append(*into, index)
			if key == "fold" {
				s.earlier[index].requireFolded(s.Expect)
			}
		}
	}
	if err := s.compileLimits(n); err != nil {
		return err
	}
	if err := s.compileRows(n); err != nil {
		return err
	}
	if each := n.Get("each"); each != nil {
		step.each, err = s.compileEach(each)
	}
	return err
}

// compileLimits reads the keys that end a step's turns.
func (s *scope) compileLimits(n *Node) error {
	step := s.step
	for key, into := range map[string]*int{"last": &step.last, "until": &step.until} {
		if limit := n.Get(key); limit != nil {
			*into = int(limit.Value.Int)
			if limit.Value.Kind != Int || *into < 1 || n.Get("each") == nil {
				return limit.Errorf("%s must be a number from 1, beside each", key)
			}
		}
	}
	return nil
}

// compileRows checks the keys that say where a step's rows are and what they stand for.
func (s *scope) compileRows(n *Node) error {
	step := s.step
	for key, shape := range map[string]Shape{"else": Map, "columns": Map, "rows": Scalar, "lookup": Scalar} {
		if value := n.Get(key); value != nil && (value.Shape != shape || key == "lookup" && value.Value.Kind != Bool) {
			return value.Errorf("%s must be %s", key, map[string]string{
				"else": "columns with values", "columns": "names with the store's own", "rows": "a JSON Pointer",
				"lookup": "true or false",
			}[key])
		}
	}
	if rows := n.Get("rows"); rows != nil && rows.String() != "" {
		if !strings.HasPrefix(rows.String(), "/") || !s.dialect.nestsRows {
			return rows.Errorf("rows must be a JSON Pointer, such as /balances, " +
				"for a store that answers with documents")
		}
		for _, part := range strings.Split(rows.String(), "/")[1:] {
			step.Rows = append(step.Rows, strings.NewReplacer("~1", "/", "~0", "~").Replace(part))
		}
	}
	return nil
}

func (s *scope) compileEach(each *Node) (Param, error) {
	name := each.String()
	choices := []string{"hour", "day", "week", "month"}
	if kind, isBucket := bucketNamed(name); isBucket {
		return Param{Name: name, source: fromBucket, bucket: kind}, nil
	}
	for i, field := range s.Fields {
		if field.Name == name && field.Choices != nil {
			return Param{Name: name, source: fromField, index: i}, nil
		} else if field.Choices != nil {
			choices = append(choices, field.Name)
		}
	}
	if index, err := s.result(each, name); err == nil {
		return Param{Name: name, source: fromResult, index: index}, nil
	}
	return Param{}, each.Errorf("each must be a bucket of time, a field with one_of, or an earlier step's as: %s",
		input.Suggest(name, choices))
}

func onlyKeys(n *Node, known ...string) error {
	for i, key := range n.Keys {
		if !slices.Contains(known, key) {
			return n.Items[i].Errorf("unknown key %.60q: %s", secret.Key(key),
				input.Suggest(key, append(known, controlKeys()...)))
		}
	}
	return nil
}
