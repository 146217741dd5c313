package scenarios

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"grind/input"
)

var (
	yamlErrorPrefix = regexp.MustCompile(`^yaml: (line \d+: )?`)
	quotedAnchor    = regexp.MustCompile(`anchor '.*'`)
	firstKey        = regexp.MustCompile(`^[\s-]*([\w-]+):(\s|$)`)
	indentedWithTab = regexp.MustCompile(`^ *\t`)
	wholeNumber     = regexp.MustCompile(`^[+-]?\d+$`)
)

// parse returns the documents that are not empty, or else what is wrong with the syntax.
func parse(text []byte) (documents []*yaml.Node, problem string) {
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return documents, ""
		} else if err != nil {
			return nil, yamlErrorPrefix.ReplaceAllString(err.Error(), "")
		}
		if root := document.Content[0]; root.ShortTag() != "!!null" {
			documents = append(documents, root)
		}
	}
}

// syntaxError quotes no value. In a file that cannot be parsed, any might be part of a credential.
func syntaxError(file string, text []byte, problem string) error {
	// The library names the line where the enclosing block began. The mistake is on the first line that brings it on.
	lines := slices.Collect(bytes.Lines(text))
	at := sort.Search(len(lines)-1, func(i int) bool {
		_, upToHere := parse(bytes.Join(lines[:i+1], nil))
		return upToHere == problem
	})
	problem = quotedAnchor.ReplaceAllString(problem, "anchor (a text that begins with * needs quotes)")
	if key := firstKey.FindSubmatch(lines[at]); key != nil {
		problem += fmt.Sprintf(", on the line of %q", key[1])
	}
	noBreak := slices.IndexFunc(lines[:at+1], func(line []byte) bool { return bytes.Contains(line, []byte(":\u00A0")) })
	switch {
	case indentedWithTab.Match(lines[at]):
		problem += "; indent with spaces, and not with tabs"
	case bytes.HasPrefix(lines[at], []byte("```")):
		problem += "; remove the Markdown fence"
	case noBreak >= 0:
		problem += fmt.Sprintf("; line %d has a no-break space after a colon, where it needs a plain one", noBreak+1)
	}
	return input.Errorf("%s:%d: not valid YAML: %s", file, at+1, problem)
}

// checkNumbers refuses each whole number in a node that the library would read as another: 010 as 8, or a very long one
// rounded.
func (w *walker) checkNumbers(node *yaml.Node, key string) {
	for _, item := range node.Content {
		w.checkNumbers(item, key)
	}
	var read float64
	if !wholeNumber.MatchString(node.Value) || node.Decode(&read) != nil {
		return
	}
	written, _ := strconv.ParseFloat(node.Value, 64) // the pattern has matched the digits
	digits := strings.TrimLeft(node.Value, "+-0")
	switch {
	case read != written:
		w.invalid(node, key,
			"a number that begins with 0 is octal to YAML: drop the 0, or put it in quotes if it is text")
	case node.ShortTag() == "!!float" && digits != strings.TrimLeft(strconv.FormatFloat(read, 'f', -1, 64), "-0"):
		w.invalid(node, key, "a whole number has more digits than can be kept: put it in quotes if it is text")
	}
}
