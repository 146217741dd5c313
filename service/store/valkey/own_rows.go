package valkey

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	driver "github.com/valkey-io/valkey-go"

	"grind/service/custom"
	"grind/service/meter"
)

// The names of a row's values, where the step gives none.
const (
	fieldName = "field"
	valueName = "value"
)

// nowhere is the place of what a row or a step does not have.
const nowhere = -1

// rowLayout says how a reply, which is only a list of values, becomes rows with named columns.
type rowLayout struct {
	step *custom.Step
	// width is how many values make a row.
	width   int
	columns []columnSource
}

// columnSource is where one column is looked for: under its name in the reply, then in any value that is a JSON object,
// then among the step's parameters, and last in the value that usually holds such a column.
type columnSource struct {
	named, param, usual int
	// kind is that of the field, or Absent if the column is not one.
	kind custom.Kind
}

func newRowLayout(step *custom.Step, expect *custom.Expect) rowLayout {
	names := step.KeyCommand.Reply
	isNamed := names != nil
	if !isNamed {
		names = usualNames(step.KeyCommand)
	}
	layout := rowLayout{step: step, width: len(names)}
	fields := append(slices.Clone(expect.By), expect.Of, custom.Field{Kind: custom.Time}) // as the Columns begin
	for i, column := range step.Columns {
		source := columnSource{named: slices.Index(names, column.Path[0]), param: nowhere, usual: nowhere}
		if i < len(fields) {
			source.kind = fields[i].Kind
		}
		if i < step.ValueColumn() { // a group, which a read with `each` has put in the key
			source.param = slices.IndexFunc(step.Params, func(p custom.Param) bool {
				return p.Name == column.Path[0] || strings.HasSuffix(p.Name, "."+column.Path[0])
			})
		}
		switch {
		case isNamed:
		case i == step.ValueColumn():
			source.usual = slices.Index(names, valueName)
		case i < step.ValueColumn() && source.param == nowhere && !layout.hasUsualGroup():
			source.usual = slices.Index(names, fieldName)
		}
		layout.columns = append(layout.columns, source)
	}
	return layout
}

func (l *rowLayout) hasUsualGroup() bool {
	return slices.ContainsFunc(l.columns, func(c columnSource) bool { return c.usual != nowhere })
}

// usualNames has two for a command that answers in pairs.
func usualNames(c *custom.KeyCommand) []string {
	isPaired := c.Script == "" && slices.ContainsFunc(c.Words, func(word *custom.Template) bool {
		return slices.Contains([]string{"HGETALL", "ZPOPMIN", "ZPOPMAX", "WITHSCORES", "WITHVALUES"}, literal(word))
	})
	if isPaired {
		return []string{fieldName, valueName}
	}
	return []string{valueName}
}

// appendValues flattens the lists inside a reply.
func appendValues(values []custom.Value, reply *driver.ValkeyMessage) (_ []custom.Value, err error) {
	switch {
	case reply.IsNil():
		return append(values, custom.Value{Kind: custom.Null}), nil
	case reply.IsInt64():
		n, err := reply.ToInt64()
		return append(values, custom.IntOf(n)), err
	case reply.IsArray():
		items, err := reply.ToArray()
		values = slices.Grow(values, len(items))
		for i := 0; i < len(items) && err == nil; i++ {
			values, err = appendValues(values, &items[i])
		}
		return values, err
	}
	text, err := reply.ToString()
	return append(values, custom.TextOf(text)), err
}

// read passes on a reply's rows. What a write answers counts as read only if a later step uses it.
func (l *rowLayout) read(
	reply *driver.ValkeyMessage, r *custom.Request, isWrite bool, visit func([]custom.Value) error,
) error {
	values, err := appendValues(nil, reply)
	if err != nil || isWrite && !l.step.ReturnsRows() {
		return err
	}
	if r.Witness.Wants() {
		r.Witness.Hear(show(values))
	}
	if len(values)%l.width != 0 {
		return fmt.Errorf("the reply has %d values, and reply names %d for each row", len(values), l.width)
	}
	// To `if`, a command that answers 0 has done or found nothing.
	if reply.IsInt64() && values[0].Int == 0 && !slices.ContainsFunc(l.step.Columns, isUsed) {
		return nil
	}
	row := make([]custom.Value, len(l.columns))
	for cells := range slices.Chunk(values, l.width) {
		if !slices.ContainsFunc(cells, func(v custom.Value) bool { return v.Kind != custom.Null }) {
			continue
		}
		r.Usage.Read(1, bytesOf(cells))
		l.fill(row, cells, r.Args)
		if err := visit(row); err != nil {
			return err
		}
	}
	return nil
}

func isUsed(c custom.Column) bool { return c.Used }

func bytesOf(cells []custom.Value) (bytes int) {
	for _, cell := range cells {
		bytes += len(cell.Text)
		if cell.Kind == custom.Int {
			bytes += meter.NumberBytes
		}
	}
	return bytes
}

func show(values []custom.Value) string {
	texts := make([]string, len(values))
	for i, v := range values {
		texts[i] = string(v.AppendJSON(nil))
	}
	return "[" + strings.Join(texts, ",") + "]"
}

func (l *rowLayout) fill(row, cells, args []custom.Value) {
	object, objectAt := objectAmong(cells)
	for i, source := range l.columns {
		inObject := valueAt(object, l.step.Columns[i].Path)
		switch {
		case source.named != nowhere:
			row[i] = asKind(cells[source.named], source.kind)
		case inObject.Kind != custom.Absent:
			row[i] = inObject
		case source.param != nowhere:
			row[i] = args[source.param]
		case source.usual == nowhere || source.usual == objectAt && source.kind != custom.Text:
			row[i] = custom.Value{}
		case i == l.step.ValueColumn():
			row[i] = l.step.ListedValue(asKind(cells[source.usual], source.kind))
		default:
			row[i] = asKind(cells[source.usual], source.kind)
		}
	}
}

// asKind undoes textOf, for the kinds that a fold could not tell from the text.
func asKind(v custom.Value, kind custom.Kind) custom.Value {
	if v.Kind != custom.Text {
		return v
	}
	if kind == custom.Bytes {
		v.Kind = custom.Bytes
	} else if kind == custom.Time || kind == custom.Int {
		if number, err := custom.ParseNumber(v.Text); err == nil {
			return number
		}
	}
	return v
}

type jsonObject map[string]json.RawMessage

// objectAmong returns the first value that is a JSON object, and its place.
func objectAmong(cells []custom.Value) (jsonObject, int) {
	for i, cell := range cells {
		var object jsonObject
		if strings.HasPrefix(cell.Text, "{") && json.Unmarshal([]byte(cell.Text), &object) == nil {
			return object, i
		}
	}
	return nil, nowhere
}

// valueAt returns Absent unless the path leads to a number, a text, a truth or null.
func valueAt(object jsonObject, path []string) custom.Value {
	raw := object[path[0]]
	if raw == nil {
		return custom.Value{}
	}
	if len(path) > 1 {
		var inner jsonObject
		_ = json.Unmarshal(raw, &inner) // what is not an object has nothing inside
		return valueAt(inner, path[1:])
	}
	var text string
	if string(raw) == "null" {
		return custom.Value{Kind: custom.Null}
	} else if json.Unmarshal(raw, &text) == nil {
		return custom.TextOf(text)
	} else if number, err := custom.ParseNumber(string(raw)); err == nil {
		return number
	} else if truth, err := strconv.ParseBool(string(raw)); err == nil {
		return custom.BoolOf(truth)
	}
	return custom.Value{}
}
