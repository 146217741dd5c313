package scenarios

import (
	"encoding"
	"errors"
	"fmt"
	"math/big"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"grind/input"
	"grind/secret"
	"grind/service/custom"
)

// maxNodes bounds the work that aliases can ask for.
const maxNodes = 100_000

// decode fills s from YAML. The library decodes; the walk before it finds each problem's key and line.
func decode(text []byte, s *Scenario, from *origins) error {
	documents, problem := parse(text)
	switch {
	case problem != "":
		return syntaxError(from.file, text, problem)
	case len(documents) == 0:
		return input.Errorf("%s: the file is empty; `grind init` writes a scenario to start from", from.file)
	case len(documents) > 1:
		return input.Errorf("%s:%d: a file may hold only one scenario", from.file, documents[1].Line)
	}
	w := walker{from: from}
	w.check(documents[0], reflect.TypeFor[Scenario](), "")
	if len(w.problems) > 0 {
		return input.Errorf("%w", errors.Join(w.problems...))
	}
	if err := documents[0].Decode(s); err != nil {
		return input.Errorf("%s: %w", from.file, err)
	}
	s.MoreEvents = w.moreEvents
	return nil
}

type walker struct {
	from     *origins
	nodes    int
	problems []error
	// moreEvents are those of a list of event files after the first.
	moreEvents []string
}

func (w *walker) invalid(node *yaml.Node, key, reason string) {
	if key != "" {
		reason = key + ": " + reason
	}
	if len(w.problems) < maxProblems {
		w.problems = append(w.problems, fmt.Errorf("%s:%d: %s", w.from.file, node.Line, reason))
	}
}

// check compares a node with the type that it must become.
func (w *walker) check(node *yaml.Node, t reflect.Type, key string) {
	w.nodes++
	if w.nodes > maxNodes {
		if w.nodes == maxNodes+1 {
			w.invalid(node, key,
				fmt.Sprintf("the scenario has more than %d values, or an alias holds itself", maxNodes))
		}
		return
	}
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	switch {
	case node.ShortTag() == "!!null":
		w.invalid(node, key, "has no value: give one, or remove the key")
	case reflect.PointerTo(t).Implements(reflect.TypeFor[yaml.Unmarshaler]()):
		if err := reflect.New(t).Interface().(yaml.Unmarshaler).UnmarshalYAML(node); err != nil {
			w.invalid(node, key, err.Error())
		}
		w.checkNumbers(node, key)
	case reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]()):
		w.checkValue(node, t, key)
	case key == "events" && node.Kind == yaml.SequenceNode:
		w.takeEventFiles(node)
	case t.Kind() == reflect.Map:
		w.checkMap(node, t, key)
	case t.Kind() == reflect.Struct:
		w.checkKeys(node, t, key)
	case t.Kind() == reflect.Slice:
		w.checkList(node, t, key)
	default:
		w.checkValue(node, t, key)
	}
}

func (w *walker) checkMap(node *yaml.Node, t reflect.Type, key string) {
	if node.Kind != yaml.MappingNode {
		w.invalid(node, key, "must be names with values")
		return
	}
	for pair := range slices.Chunk(node.Content, 2) {
		name, value := pair[0], pair[1]
		// What is read as a name may be a piece of a credential, so it is not quoted.
		if t == reflect.TypeFor[custom.Headers]() &&
			(!custom.IsHeaderName(name.Value) || value.ShortTag() == "!!null") {
			w.invalid(name, key,
				`a header is a name, a colon, a space and a value in quotes, such as Authorization: "Bearer ${TOKEN}"`)
			continue
		}
		itemKey := key + "." + name.Value
		w.from.lines[itemKey] = name.Line
		w.check(value, t.Elem(), itemKey)
	}
}

func (w *walker) checkList(node *yaml.Node, t reflect.Type, key string) {
	if node.Kind != yaml.SequenceNode {
		w.invalid(node, key, "must be a list")
		return
	}
	for i, item := range node.Content {
		itemKey := key + "." + strconv.Itoa(i)
		w.from.lines[itemKey] = item.Line
		w.check(item, t.Elem(), itemKey)
	}
}

// takeEventFiles replaces a list of files by the first, and keeps the others aside.
func (w *walker) takeEventFiles(list *yaml.Node) {
	var paths []string
	if list.Decode(&paths) != nil || len(paths) == 0 || len(paths) < len(list.Content) || slices.Contains(paths, "") {
		w.invalid(list, "events", "must be the path of a file, or a list of them")
		return
	}
	*list = yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: paths[0], Line: list.Line}
	w.moreEvents = paths[1:]
}

func (w *walker) checkKeys(node *yaml.Node, t reflect.Type, parent string) {
	fields := fieldsOf(t)
	keys := keysOf(t)
	if node.Kind != yaml.MappingNode {
		w.invalid(node, parent, "must be keys with values; the keys are "+strings.Join(keys, ", "))
		return
	}
	seen := map[string]int{}
	for i := 0; i < len(node.Content); i += 2 {
		name, value := node.Content[i], node.Content[i+1]
		if name.ShortTag() == "!!merge" {
			w.check(value, t, parent)
			continue
		}
		typed := name.Value
		name.Value = strings.NewReplacer("-", "_", " ", "_").Replace(strings.ToLower(strings.TrimSpace(typed)))
		key := strings.TrimPrefix(parent+"."+name.Value, ".")
		switch field := slices.Index(keys, name.Value); {
		case field < 0:
			w.invalid(name, parent,
				fmt.Sprintf("unknown key %q: %s", secret.Key(typed), input.Suggest(name.Value, keys)))
		case seen[key] > 0:
			w.invalid(name, key, fmt.Sprintf("is also set on line %d", seen[key]))
		default:
			seen[key], w.from.lines[key] = name.Line, name.Line
			w.check(value, fields[field].Type, key)
		}
	}
}

func (w *walker) checkValue(node *yaml.Node, t reflect.Type, key string) {
	if t.Kind() == reflect.String && node.Kind == yaml.MappingNode && len(node.Content) == 2 &&
		strings.HasPrefix(key, "thresholds.") {
		// Without quotes, `variant: metric op value` is a mapping to YAML.
		node.SetString(node.Content[0].Value + ": " + node.Content[1].Value)
		node.Content, node.Style = nil, 0
	}
	if node.Kind != yaml.ScalarNode {
		w.invalid(node, key, "must be a single value")
		return
	}
	target := reflect.New(t).Interface()
	if quantity, ok := target.(encoding.TextUnmarshaler); ok {
		if err := quantity.UnmarshalText([]byte(node.Value)); err != nil {
			w.invalid(node, key, err.Error())
		}
		node.Tag = "!!str" // so that the library, too, goes through UnmarshalText
		return
	}
	switch {
	case t.Kind() == reflect.Bool && node.Decode(target) != nil:
		w.invalid(node, key, fmt.Sprintf("must be true or false, not %q", node.Value))
	case t.Kind() == reflect.Float64 && node.Decode(target) != nil:
		w.invalid(node, key, fmt.Sprintf("must be a number, not %q", node.Value))
	case t.Kind() == reflect.Float64:
		w.checkNumbers(node, key)
	case t.Kind() == reflect.Int64 || t.Kind() == reflect.Uint64:
		// Read in base 10 here: the library would cut 2.5 to 2, and take 010 for 8.
		n, whole := new(big.Int).SetString(strings.ReplaceAll(node.Value, "_", ""), 10)
		typed := node.Value
		node.Value, node.Tag = n.String(), "!!int"
		if !whole || node.Decode(target) != nil {
			w.invalid(node, key, fmt.Sprintf("%q is not a whole number in range", typed))
		}
	}
}

// fieldsOf returns the fields that a file may set, with those of an inlined struct in its place.
func fieldsOf(t reflect.Type) []reflect.StructField {
	return slices.DeleteFunc(reflect.VisibleFields(t), func(field reflect.StructField) bool {
		return field.Anonymous || field.Tag.Get("yaml") == ""
	})
}

func keysOf(t reflect.Type) (keys []string) {
	for _, field := range fieldsOf(t) {
		keys = append(keys, field.Tag.Get("yaml"))
	}
	return keys
}
