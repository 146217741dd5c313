package config

import (
	"encoding/json"
	"reflect"
)

// MarshalJSON leaves out the settings of the other domains. It writes events as a list only if there are several files.
func (s Scenario) MarshalJSON() ([]byte, error) {
	type plain Scenario
	for field, value := range reflect.ValueOf(&s).Elem().Fields() {
		if owner, has := field.Tag.Lookup("domain"); has && Domain(owner) != s.Domain {
			value.SetZero()
		}
	}
	if len(s.MoreEvents) == 0 {
		return json.Marshal(plain(s))
	}
	return json.Marshal(struct {
		plain
		Events []string `json:"events"`
	}{plain(s), s.EventFiles()})
}

// MarshalJSON leaves out the credentials that were typed in the variant's headers and steps.
func (v Variant) MarshalJSON() ([]byte, error) {
	type fields Variant
	v.Spec = v.WithoutSecrets()
	return json.Marshal(fields(v))
}
