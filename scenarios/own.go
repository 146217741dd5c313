package scenarios

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"grind/service/custom"
)

// readSchemas tells the steps which file they are in, and puts the statements of each schema file in place of its name.
func readSchemas(s *Scenario, path string) error {
	for i := range s.Variants {
		v := &s.Variants[i]
		for _, n := range []*custom.Node{v.Schema, v.Write, v.Read, v.Job} {
			n.From(path)
		}
		var statements []*custom.Node
		for _, n := range v.Schema.Each() {
			name := n.String()
			split, isFile := custom.SplitterOf(name)
			if !n.IsText() || !isFile {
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
			statements = append(statements, split(text, name, 1)...)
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
