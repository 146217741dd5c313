package custom

import (
	"path/filepath"
	"strings"
)

// Language is what a design's steps are written in. A store's driver names one as its Dialect.
type Language string

// The values of Language.
const (
	CQL     Language = "cql"
	MongoDB Language = "mongodb"
	HTTP    Language = "http"
)

// dialect is how the steps of one language are read.
type dialect struct {
	// compileStep is given the keys of the scope's step, apart from those that control it.
	compileStep func(s *scope, rest *Node) error
	// compileSchema adds one item of a variant's schema to the design.
	compileSchema func(d *Design, n *Node) error
	// fileExtension ends the name of a file of statements, if a schema may name one. split reads its text.
	fileExtension string
	split         Splitter

	// takesText says that a step may be a plain statement, with no keys.
	takesText bool
	// nestsRows says that answers are documents, in which the key "rows" can point to the rows.
	nestsRows bool
	// hasOwnClock says that the store cannot be told the traffic's time, unless a step sends it.
	hasOwnClock bool
}

func dialects() map[Language]dialect {
	return map[Language]dialect{
		CQL: {
			compileStep: (*scope).compileCQL, compileSchema: (*Design).compileCQLSchema,
			fileExtension: ".cql", split: SplitCQL, takesText: true,
		},
		MongoDB: {compileStep: (*scope).compileCommand, compileSchema: (*Design).compileCommandSchema, nestsRows: true},
		HTTP: {
			compileStep: (*scope).compileRequest, compileSchema: (*Design).refuseSchema,
			nestsRows: true, hasOwnClock: true,
		},
	}
}

// Splitter cuts a text, which begins at some line of a file, into statements.
type Splitter func(text, file string, line int) []*Node

// SplitterOf returns how to read a schema's file, if the name is that of one.
func SplitterOf(name string) (_ Splitter, isFile bool) {
	for _, d := range dialects() {
		if d.split != nil && strings.EqualFold(filepath.Ext(name), d.fileExtension) {
			return d.split, true
		}
	}
	return nil, false
}

func (d *Design) compileSchema(schema *Node) error {
	for _, n := range schema.Each() {
		if err := d.dialect.compileSchema(d, n); err != nil {
			return err
		}
	}
	return nil
}
