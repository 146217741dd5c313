package store

import (
	"reflect"
	"slices"

	"grind/units"
)

// Options are the choices that a variant may make about its server. What is empty is left to the store. Each driver
// lists the options that it takes. The tag "shapes" marks those that decide how rows are stored.
type Options struct {
	Image       string      `yaml:"image" json:"image,omitempty" shapes:"yes"`
	Version     string      `yaml:"version" json:"version,omitempty" shapes:"yes"`
	Nodes       units.Count `yaml:"nodes" json:"nodes,omitempty" shapes:"yes"`
	Datacenters units.Count `yaml:"datacenters" json:"datacenters,omitempty" shapes:"yes"`

	// JobConsistency is for a cluster of two datacenters.
	JobConsistency string      `yaml:"job_consistency" json:"job_consistency,omitempty"`
	Consistency    string      `yaml:"consistency" json:"consistency,omitempty"`
	Replication    units.Count `yaml:"replication" json:"replication,omitempty" shapes:"yes"`
	Compaction     string      `yaml:"compaction" json:"compaction,omitempty" shapes:"yes"`
	Compression    string      `yaml:"compression" json:"compression,omitempty" shapes:"yes"`

	ReadConcern  string  `yaml:"read_concern" json:"read_concern,omitempty"`
	WriteConcern string  `yaml:"write_concern" json:"write_concern,omitempty"`
	Indexes      []Index `yaml:"indexes" json:"indexes,omitempty" shapes:"yes"`
}

// Index is an index beside the schema's own. A key that starts with a minus is descending.
type Index struct {
	Collection string   `yaml:"collection" json:"collection"`
	Keys       []string `yaml:"keys" json:"keys"`
}

func keyOf(option reflect.StructField) string { return option.Tag.Get("yaml") }

// Only returns the options that have these keys.
func (o Options) Only(keys []string) Options {
	o.clear(func(option reflect.StructField) bool { return !slices.Contains(keys, keyOf(option)) })
	return o
}

func (o *Options) clear(which func(option reflect.StructField) bool) {
	for option, value := range reflect.ValueOf(o).Elem().Fields() {
		if which(option) {
			value.SetZero()
		}
	}
}

// Shaping returns the options that decide how rows are stored, rather than how they are asked for.
func (o Options) Shaping() Options {
	o.clear(func(option reflect.StructField) bool { return option.Tag.Get("shapes") == "" })
	return o
}

// Without returns the options but those that other sets.
func (o Options) Without(other Options) Options {
	if other.NamesImage() {
		o.Image, o.Version = "", ""
	}
	o.clear(func(option reflect.StructField) bool { return slices.Contains(other.Keys(), keyOf(option)) })
	return o
}

// Containers is how many containers grind starts, if it starts any.
func (o Options) Containers() int { return int(max(o.Nodes, 1) * max(o.Datacenters, 1)) }

// NamesImage treats an image and a version as one choice.
func (o Options) NamesImage() bool { return o.Image != "" || o.Version != "" }

// Or fills what is empty from fallback.
func (o Options) Or(fallback Options) Options {
	fallback = fallback.Without(o)
	for option, value := range reflect.ValueOf(&o).Elem().Fields() {
		if value.IsZero() {
			value.Set(reflect.ValueOf(fallback).FieldByIndex(option.Index))
		}
	}
	return o
}

// Keys lists the options that are set.
func (o Options) Keys() (keys []string) {
	for option, value := range reflect.ValueOf(o).Fields() {
		if !value.IsZero() {
			keys = append(keys, keyOf(option))
		}
	}
	return keys
}
