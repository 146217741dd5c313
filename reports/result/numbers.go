package result

import (
	"reflect"
	"strings"
)

// Numbers returns a variant's numbers by their paths in result.json, with nil for those that are null or under a null.
func (v *Variant) Numbers() map[string]*float64 {
	found := map[string]*float64{}
	var walk func(path string, value reflect.Value, known bool)
	walk = func(path string, value reflect.Value, known bool) {
		switch t := value.Type(); {
		case t.Kind() == reflect.Pointer && value.IsNil():
			walk(path, reflect.Zero(t.Elem()), false)
		case t.Kind() == reflect.Pointer:
			walk(path, value.Elem(), known)
		case t.Kind() == reflect.Struct:
			for field, inner := range value.Fields() {
				name, option, _ := strings.Cut(field.Tag.Get("json"), ",")
				walk(strings.Trim(path+"."+name, "."), inner, known && (option != "omitzero" || !inner.IsZero()))
			}
		case t == reflect.TypeFor[int64]() || t == reflect.TypeFor[float64]():
			found[path] = nil
			if known {
				found[path] = new(value.Convert(reflect.TypeFor[float64]()).Float())
			}
		}
	}
	walk("", reflect.ValueOf(v), true)
	return found
}
