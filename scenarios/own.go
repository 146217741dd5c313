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
	"grind/scenarios/config"
	"grind/service/custom"
	"grind/units"
)

const longestSettle = units.Hour

func checkOwn(s *Scenario, fault func(key, reason string)) {
	s.Traffic.CheckFields(s.Events != "", func(key, reason string) { fault("traffic."+key, reason) })
	s.CompileExpect(fault)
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
func resolveOwn(v *Variant, fault func(key, reason string)) {
	switch {
	case v.Design != config.OwnDesign:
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
func readSchemas(s *Scenario, path string) error {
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
