package scenarios

import (
	"encoding"
	"encoding/json"
	"reflect"

	"github.com/invopop/jsonschema"
	"go.yaml.in/yaml/v3"

	"grind/scenarios/config"
	"grind/sim/domains"
)

// SchemaFile is what `grind init` calls the JSON Schema, which the starters point their editors to.
const SchemaFile = "grind.schema.json"

// JSONSchema describes a scenario file's keys, for an editor to complete and check. `grind check` goes further.
func JSONSchema() ([]byte, error) {
	reflector := jsonschema.Reflector{
		FieldNameTag: "yaml", Anonymous: true, ExpandedStruct: true, RequiredFromJSONSchemaTags: true,
		Mapper: func(t reflect.Type) *jsonschema.Schema {
			switch pointer := reflect.PointerTo(t); {
			case pointer.Implements(reflect.TypeFor[yaml.Unmarshaler]()):
				return &jsonschema.Schema{Description: "See docs/own-designs.md."}
			case pointer.Implements(reflect.TypeFor[encoding.TextUnmarshaler]()):
				return &jsonschema.Schema{
					AnyOf:       []*jsonschema.Schema{{Type: "number"}, {Type: "string"}},
					Description: "Such as 10k, 1% or 1h30m.",
				}
			}
			return nil
		},
	}
	schema := reflector.Reflect(&Scenario{})
	schema.Title = "A grind scenario"
	schema.Required = []string{"variants"}
	for _, internal := range []string{"Domain", "Chosen", "AnyDesign", "MoreEvents"} {
		schema.Properties.Delete(internal)
	}
	design := schema.Definitions["Variant"].Properties.Value("design")
	for _, domain := range domains.All() {
		for _, d := range domain.Designs {
			design.Enum = append(design.Enum, d.Name)
		}
	}
	design.Enum = append(design.Enum, config.OwnDesign)
	path := &jsonschema.Schema{Type: "string"}
	schema.Properties.Set("events", &jsonschema.Schema{AnyOf: []*jsonschema.Schema{path, {Type: "array", Items: path}}})
	// YAML lets these be written as something other than text.
	schema.Definitions["Expect"].Properties.Value("count").Type = ""
	schema.Properties.Value("thresholds").Items = &jsonschema.Schema{
		AnyOf: []*jsonschema.Schema{{Type: "string"}, {Type: "object"}},
	}
	for _, options := range []string{"Options", "Variant"} {
		for _, key := range []string{"version", "write_concern"} {
			schema.Definitions[options].Properties.Value(key).Type = ""
		}
	}
	return json.MarshalIndent(schema, "", "  ")
}
