package mongo

import (
	"fmt"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"

	"grind/service/custom"
)

// wrappers are the keys by which Extended JSON spells a value of one of BSON's types.
// Those of textWrappers take a text.
var (
	textWrappers = []string{"$oid", "$uuid", "$numberInt", "$numberLong", "$numberDouble", "$numberDecimal", "$symbol"}
	wrappers     = append([]string{
		"$date", "$binary", "$timestamp", "$regularExpression", "$minKey", "$maxKey", "$undefined",
	}, textWrappers...)
)

// extendedValue returns the value that a map spells in Extended JSON, if it spells one.
func extendedValue(t *custom.Template, args []custom.Value) (value any, is bool) {
	if len(t.Keys) == 0 || !slices.Contains(wrappers, t.Keys[0][0].Text) {
		return nil, false
	}
	key, inside := t.Keys[0][0].Text, t.Items[0]
	if len(t.Items) > 1 || inside.Shape != custom.Scalar {
		return parseExtended(t.AppendJSON(nil, args)), true
	}
	v := inside.Scalar(args)
	switch {
	case v.Kind == custom.Absent: // the name of a result, to be shown
		return nil, false
	case v.Kind == custom.Null || inside.Arg >= 0 && v == custom.IntOf(0) && (key == "$oid" || key == "$uuid"):
		return nil, true // a 0 stands for a result while a command is explained
	case key == "$date":
		if at, err := v.As(custom.Time); err == nil {
			return bson.DateTime(at.Int), true
		}
	case key == "$numberLong" || key == "$numberInt":
		if whole, err := v.As(custom.Int); err == nil {
			v = whole
		}
	case key == "$uuid" && v.Kind == custom.Player:
		return binaryOf(v.UUID()), true
	}
	if slices.Contains(textWrappers, key) {
		v = custom.TextOf(v.String())
	}
	return parseExtended(append(v.AppendJSON([]byte(`{"`+key+`":`)), '}')), true
}

func parseExtended(text []byte) any {
	var holder struct{ Value bson.RawValue }
	if err := bson.UnmarshalExtJSON(fmt.Appendf(nil, `{"value":%s}`, text), false, &holder); err != nil {
		return invalidValue{fmt.Errorf("%.100s is not valid Extended JSON: %w", text, err)}
	}
	return holder.Value
}

// invalidValue fails the command that it is in, before that is sent.
type invalidValue struct{ error }

func (v invalidValue) MarshalBSONValue() (byte, []byte, error) { return 0, nil, v }
