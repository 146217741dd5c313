package store

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"grind/input"
	"grind/units"
)

// Options are the choices that a variant may make about its server. What is empty is left to the store. The tag
// "for" says which stores take an option, and "shapes" marks those that decide how rows are stored.
type Options struct {
	Image       string      `yaml:"image" json:"image,omitempty" for:"container" shapes:"yes"`
	Version     string      `yaml:"version" json:"version,omitempty" for:"container" shapes:"yes"`
	Nodes       units.Count `yaml:"nodes" json:"nodes,omitempty" for:"container" shapes:"yes"`
	Datacenters units.Count `yaml:"datacenters" json:"datacenters,omitempty" for:"container" shapes:"yes"`

	// JobConsistency is for a cluster of two datacenters.
	JobConsistency string      `yaml:"job_consistency" json:"job_consistency,omitempty" for:"cql"`
	Consistency    string      `yaml:"consistency" json:"consistency,omitempty" for:"cql"`
	Replication    units.Count `yaml:"replication" json:"replication,omitempty" for:"cql" shapes:"yes"`
	Compaction     string      `yaml:"compaction" json:"compaction,omitempty" for:"cql" shapes:"yes"`
	Compression    string      `yaml:"compression" json:"compression,omitempty" for:"server" shapes:"yes"`

	ReadConcern  string  `yaml:"read_concern" json:"read_concern,omitempty" for:"mongodb"`
	WriteConcern string  `yaml:"write_concern" json:"write_concern,omitempty" for:"mongodb"`
	Indexes      []Index `yaml:"indexes" json:"indexes,omitempty" for:"mongodb" shapes:"yes"`
}

// Index is a MongoDB index beside the schema's own. A key that starts with a minus is descending.
type Index struct {
	Collection string   `yaml:"collection" json:"collection"`
	Keys       []string `yaml:"keys" json:"keys"`
}

// takes reports whether the store has the option.
func (a Address) takes(option reflect.StructField) bool {
	switch scope := option.Tag.Get("for"); scope {
	case "container":
		return a.IsContainer()
	case "server":
		return a.IsServer() && !a.IsService()
	default:
		return a.Protocol() == Protocol(scope)
	}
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

// For returns the options that at least one of the stores takes.
func (o Options) For(stores ...Address) Options {
	o.clear(func(option reflect.StructField) bool {
		return !slices.ContainsFunc(stores, func(a Address) bool { return a.takes(option) })
	})
	return o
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

// Containers is how many grind starts, if it starts any.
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

// Check puts each option into its one spelling, and reports those that the store would refuse.
func (o *Options) Check(a Address, fault func(key, reason string)) {
	choose := func(key string, value *string, choices ...string) {
		typed := strings.NewReplacer("-", "_", " ", "_").Replace(strings.TrimSpace(*value))
		if i := slices.IndexFunc(choices, func(choice string) bool {
			return strings.EqualFold(choice, typed)
		}); i >= 0 {
			*value = choices[i]
		} else if *value != "" {
			fault(key, fmt.Sprintf("cannot be %q: %s", *value, input.Suggest(*value, choices)))
		}
	}
	choose("consistency", &o.Consistency, "ONE", "TWO", "THREE", "QUORUM", "ALL", "LOCAL_ONE", "LOCAL_QUORUM")
	choose("job_consistency", &o.JobConsistency, "LOCAL_QUORUM", "QUORUM", "EACH_QUORUM", "ALL")
	choose("compaction", &o.Compaction, "size_tiered", "leveled", "time_window", "unified", "incremental")
	if a.Protocol() == CQL {
		choose("compression", &o.Compression, "lz4", "snappy", "zstd", "deflate", "none")
	} else {
		choose("compression", &o.Compression, "snappy", "zstd", "zlib", "none")
	}
	choose("read_concern", &o.ReadConcern, "local", "available", "majority", "linearizable")
	// With no acknowledgement, a write could be neither timed nor audited.
	choose("write_concern", &o.WriteConcern, "majority", "1", "2", "3")

	switch {
	case o.Image != "" && o.Version != "":
		fault("version", "is the official image's; with an image of your own, put the version in its name")
	case o.Image != "" && !imageName.MatchString(o.Image):
		fault("image", "must be an image's name, such as cassandra:4.1")
	case o.Version != "" && !imageTag.MatchString(o.Version):
		fault("version", "must be a tag of the official image, such as 4.1")
	}
	if o.Nodes != 0 && o.Nodes != 1 && o.Nodes != 3 {
		fault("nodes", "must be 1 or 3")
	}
	if o.Datacenters > 2 || o.Datacenters == 2 && o.Nodes > 1 {
		fault("datacenters", "must be 1, or 2 with a node in each")
	} else if o.JobConsistency != "" && o.Datacenters != 2 {
		fault("job_consistency", "is for datacenters: 2")
	}
	if nodes := max(o.Nodes, 1); a.IsContainer() {
		acknowledgers, _ := strconv.Atoi(o.WriteConcern) // 0 for a majority
		for key, needed := range map[string]units.Count{
			"replication": o.Replication, "write_concern": units.Count(acknowledgers),
		} {
			if needed > nodes {
				fault(key, fmt.Sprintf("needs %d nodes, and the store has %d: set nodes to 3", needed, nodes))
			}
		}
	}
}
