package result

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"

	"golang.org/x/mod/semver"
)

// missingKey finds a key that the run must have written, and that its file lacks. Such a key would be read as 0, and 0
// wrong players passes any gate.
//
// Every field is needed unless it is omitempty or omitzero. One with a tag such as since:"0.3.0" is absent from the
// results of earlier releases, and so is needed only in a file that has another key of that release or a later one.
func (r *Result) missingKey(text []byte) string {
	if r.Partial { // which never passes
		return ""
	}
	var file any
	if err := json.Unmarshal(text, &file); err != nil {
		return err.Error()
	}
	var search keySearch
	search.walk("", reflect.ValueOf(r), file)
	for _, key := range search.missing {
		if semver.Compare(key.since, search.newest) <= 0 {
			return "it lacks " + key.path
		}
	}
	return ""
}

// keySearch compares a decoded result with its file. A release is "" for a key that every one has written.
type keySearch struct {
	missing []absentKey
	newest  string
}

type absentKey struct{ path, since string }

func (s *keySearch) walk(path string, value reflect.Value, stored any) {
	value = reflect.Indirect(value)
	switch value.Kind() {
	case reflect.Struct:
		if object, isObject := stored.(map[string]any); isObject { // and not a time
			s.walkFields(path, value, object)
		}
	case reflect.Slice:
		items, _ := stored.([]any)
		for i := range min(len(items), value.Len()) {
			s.walk(fmt.Sprint(path, ".", i), value.Index(i), items[i])
		}
	}
}

func (s *keySearch) walkFields(path string, value reflect.Value, object map[string]any) {
	for field, inner := range value.Fields() {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name == "" { // it is embedded, so its keys are among these
			s.walk(path, inner, object)
			continue
		}
		key := absentKey{path: strings.TrimPrefix(path+"."+name, ".")}
		if release := field.Tag.Get("since"); release != "" {
			key.since = "v" + release
		}
		stored, isPresent := object[name]
		mayBeNull := inner.Kind() == reflect.Pointer || inner.Kind() == reflect.Slice || inner.Kind() == reflect.Map
		switch {
		case isPresent && (stored != nil || mayBeNull):
			if semver.Compare(key.since, s.newest) > 0 {
				s.newest = key.since
			}
			s.walk(key.path, inner, stored)
		case isPresent || !strings.Contains(options, "omit"):
			s.missing = append(s.missing, key)
		}
	}
}
