package mongo

import (
	"fmt"
	"math"
	"net/url"
	"regexp"
	"strings"

	"go.mongodb.org/mongo-driver/v2/bson"

	"grind/service/custom"
)

// reading is how the server reads a text in some part of a command.
type reading uint8

const (
	plain      reading = iota
	stages             // a pipeline, whose items are stages
	stage              // all of which but $match hold expressions
	pattern            // of $regex
	expression         // where a text that begins with a dollar sign names a field
)

func (r reading) under(key string, item *custom.Template) reading {
	switch {
	case item.Shape == custom.List && (key == "pipeline" || key == "u" || key == "update"):
		return stages
	case key == "$regex":
		return pattern
	case key == "$expr" || key == "projection" || key == "let" || r == stage && key != "$match":
		return expression
	case r == stage || key == "$literal":
		return plain
	}
	return r
}

// inPath escapes only what a field's name cannot hold, so that most come back from the server as they were.
func inPath(_, arg string) string {
	if !strings.ContainsAny(arg, ".$%\x00") {
		return arg
	}
	return strings.NewReplacer(".", "%2E", "$", "%24", "%", "%25", "\x00", "%00").Replace(arg)
}

// fill makes a command, or a part of one. An argument is always a value: it is never taken for a path or an operator.
func fill(t *custom.Template, args []custom.Value, r reading) any {
	switch t.Shape {
	case custom.List:
		list := make(bson.A, len(t.Items))
		if r == stages {
			r = stage
		}
		for i, item := range t.Items {
			list[i] = fill(item, args, r)
		}
		return list
	case custom.Map:
		if value, is := extendedValue(t, args); is {
			return value
		}
		document := make(bson.D, len(t.Items), len(t.Items)+2)
		for i, item := range t.Items {
			key := t.Keys[i].Fill(args, inPath)
			document[i] = bson.E{Key: key, Value: fill(item, args, r.under(key, item))}
		}
		return document
	}
	return fillScalar(t, args, r)
}

// fillScalar escapes an argument wherever the server would read it as a pattern or as a field's name.
func fillScalar(t *custom.Template, args []custom.Value, r reading) any {
	v := t.Scalar(args)
	switch {
	case r == pattern && len(t.Args()) > 0 && t.Parts == nil:
		return regexp.QuoteMeta(v.String())
	case r == pattern && t.Parts != nil:
		return t.Parts.Fill(args, func(_, arg string) string { return regexp.QuoteMeta(arg) })
	case r == expression && t.Parts != nil && strings.HasPrefix(t.Parts[0].Text, "$"): // the design's own path
		return t.Parts.Fill(args, inPath)
	}
	if r == expression && len(t.Args()) > 0 && strings.HasPrefix(v.Text, "$") {
		return bson.D{{Key: "$literal", Value: toBSON(v)}}
	}
	// as a shell sends a number that is typed
	if t.Arg < 0 && v.Kind == custom.Int && v.Int >= math.MinInt32 && v.Int <= math.MaxInt32 {
		return int32(v.Int)
	}
	return toBSON(v)
}

func toBSON(v custom.Value) any {
	switch v.Kind {
	case custom.Null:
		return nil
	case custom.Int:
		return v.Int
	case custom.Float:
		return v.Float
	case custom.Bool:
		return v.Int == 1
	case custom.Time:
		return bson.DateTime(v.Int)
	case custom.Bytes:
		return bson.Binary{Data: []byte(v.Text)}
	case custom.UUID, custom.EventID:
		return binaryOf(v.UUID())
	case custom.ObjectID:
		id, _ := bson.ObjectIDFromHex(v.Text) // which came from the server
		return id
	}
	return v.String()
}

func fromBSON(raw bson.RawValue) (v custom.Value, err error) {
	switch raw.Type {
	case 0:
	case bson.TypeNull:
		v.Kind = custom.Null
	case bson.TypeString:
		v = custom.TextOf(raw.StringValue())
	case bson.TypeInt32, bson.TypeInt64:
		v = custom.IntOf(raw.AsInt64())
	case bson.TypeDouble:
		v = custom.FloatOf(raw.Double())
	case bson.TypeDecimal128:
		v, err = custom.ParseNumber(raw.Decimal128().String())
	case bson.TypeObjectID:
		v = custom.Value{Kind: custom.ObjectID, Text: raw.ObjectID().Hex()}
	case bson.TypeBoolean:
		v = custom.BoolOf(raw.Boolean())
	case bson.TypeDateTime:
		v = custom.Value{Kind: custom.Time, Int: raw.DateTime()}
	case bson.TypeBinary:
		subtype, data := raw.Binary()
		v = custom.Value{Kind: custom.Bytes, Text: string(data)}
		if subtype == bson.TypeBinaryUUID {
			v.Kind = custom.UUID
		}
	default:
		err = fmt.Errorf("a field that is needed is of the type %s: lead to the rows inside it with rows", raw.Type)
	}
	return v, err
}

// rowReader finds a step's rows in the documents that come back.
type rowReader struct {
	step    *custom.Step
	request *custom.Request
	visit   func([]custom.Value) error
	row     []custom.Value
}

func newRowReader(step *custom.Step, request *custom.Request, visit func([]custom.Value) error) *rowReader {
	return &rowReader{step, request, visit, make([]custom.Value, len(step.Columns))}
}

// document counts as one row read, whatever is inside it.
func (r *rowReader) document(document bson.Raw) error {
	r.request.Usage.Read(1, len(document))
	if witness := r.request.Witness; witness.Wants() {
		text, _ := bson.MarshalExtJSON(document, false, false) // the driver has checked it
		witness.Hear(string(text))
	}
	if r.step.Rows == nil {
		return r.one(document)
	}
	inside := document.Lookup(r.step.Rows...)
	if inside.Type != bson.TypeArray && inside.Type != bson.TypeEmbeddedDocument {
		return nil
	}
	elements, err := bson.Raw(inside.Value).Elements()
	isKeyed := r.step.MayBeKeyed() && inside.Type == bson.TypeEmbeddedDocument &&
		bson.Raw(inside.Value).Lookup(r.step.Columns[0].Path...).IsZero()
	if inside.Type == bson.TypeEmbeddedDocument && !isKeyed && len(elements) > 0 {
		return r.one(inside.Value)
	}
	for i := 0; i < len(elements) && err == nil; i++ {
		item, isDocument := elements[i].Value().DocumentOK()
		clear(r.row)
		if isDocument {
			err = r.take(item)
		} else { // a bare value
			var value custom.Value
			value, err = fromBSON(elements[i].Value())
			r.row[r.step.ValueColumn()] = r.step.ListedValue(value)
		}
		if name, _ := url.PathUnescape(elements[i].Key()); isKeyed {
			r.row[0] = custom.TextOf(name)
		}
		if err == nil {
			err = r.visit(r.row)
		}
	}
	return err
}

func (r *rowReader) take(document bson.Raw) (err error) {
	for i := 0; i < len(r.row) && err == nil; i++ {
		if column := &r.step.Columns[i]; column.Used {
			r.row[i], err = fromBSON(document.Lookup(column.Path...))
		}
	}
	return err
}

func (r *rowReader) one(document bson.Raw) error {
	if err := r.take(document); err != nil {
		return err
	}
	return r.visit(r.row)
}
