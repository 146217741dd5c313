package drivers_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"grind/service/custom"
	"grind/service/store"
	"grind/service/store/drivers"
)

// TestEveryDriverIsComplete says what a new driver has left out, before a run on it does.
func TestEveryDriverIsComplete(t *testing.T) {
	var optionKeys []string
	for field := range reflect.TypeFor[store.Options]().Fields() {
		optionKeys = append(optionKeys, field.Tag.Get("yaml"))
	}
	for _, d := range drivers.All() {
		require := func(holds bool, format string, args ...any) {
			t.Helper()
			if !holds {
				t.Errorf("%s: %s", d.Name, fmt.Sprintf(format, args...))
			}
		}
		address := d.Address()
		require(drivers.Resolve(&address) == nil && drivers.Of(address).Name == d.Name, "%s leads elsewhere", address)
		require(address.IsContainer() == (d.Container != nil), "only a server with a recipe can go by a name")
		require(address.IsServer() == (d.Protocol != "" && d.ProtocolTitle != ""), "a server needs a protocol")
		require(d.Title != "" && len(d.Domains) > 0, "needs a title, and a domain to hold")
		for _, scheme := range d.Schemes {
			require(drivers.Of(store.Address(scheme+"://host")).Name == d.Name, "%s:// leads elsewhere", scheme)
		}
		for _, domain := range d.Domains {
			require(address.IsServer() == (d.Costs.Load[domain].Time > 0), "a server needs a cost for %s", domain)
		}
		for _, option := range d.Options {
			require(slices.Contains(optionKeys, option.Key), "store.Options has no %s", option.Key)
		}
		_, err := custom.Compile(custom.Spec{}, custom.Language(d.Dialect), nil, &custom.Expect{})
		require(d.Holds(custom.Domain) == (err == nil), "needs a known dialect just if it runs steps: %v", err)
	}
}

func TestAnUnknownStoreHasNoDriver(t *testing.T) {
	for _, address := range []store.Address{
		"", "unheard", "unheard://host", "http", "memcached", "mongo://host", "cql",
	} {
		if _, err := drivers.Find(address); err == nil || !reflect.DeepEqual(drivers.Of(address), store.Driver{}) {
			t.Errorf("%q is taken for %s", address, drivers.Of(address).Name)
		}
	}
}

func TestAStoreKeepsOnlyTheOptionsThatItTakes(t *testing.T) {
	given := store.Options{Nodes: 3, Consistency: "ONE", Compression: "zstd", WriteConcern: "1"}
	for address, want := range map[store.Address]string{
		store.Cassandra: "nodes consistency compression", "cql://host": "consistency compression",
		store.Mongo: "nodes compression write_concern", store.Embedded: "", "http://host": "",
	} {
		if got := strings.Join(drivers.OptionsFor(given, address).Keys(), " "); got != want {
			t.Errorf("%s keeps %q, want %q", address, got, want)
		}
	}
}

func TestOptionsAreCheckedByTheirOwnStore(t *testing.T) {
	for _, c := range []struct {
		address store.Address
		options store.Options
		want    string
	}{
		{store.Cassandra, store.Options{Compression: " LZ4"}, "lz4"},
		{store.Mongo, store.Options{Compression: "lz4"}, `compression cannot be "lz4"`},
		{store.Cassandra, store.Options{Replication: 3}, "replication needs 3 nodes"},
		{"cql://host", store.Options{Replication: 5, Compression: "none"}, "none"},
		{store.Mongo, store.Options{WriteConcern: "2"}, "write_concern needs 2 nodes"},
		{store.Mongo, store.Options{Image: "a b"}, "image must be an image's name, such as mongo:"},
	} {
		var got string
		drivers.CheckOptions(&c.options, c.address, func(key, reason string) { got += key + " " + reason })
		got += c.options.Compression
		if !strings.HasPrefix(got, c.want) {
			t.Errorf("%s: got %q, want %q", c.address, got, c.want)
		}
	}
}

func TestListsOfStoresReadAsProse(t *testing.T) {
	named := func(names ...string) func(store.Driver) bool {
		return func(d store.Driver) bool { return slices.Contains(names, d.Name) }
	}
	for want, got := range map[string]string{
		"embedded or memory":                            drivers.Choices(named("memory", "embedded")),
		"scylla, mongo, or a mongodb:// or http:// URL": drivers.Choices(named("scylla", "mongo", "http")),
		"Cassandra, ScyllaDB and MongoDB":               drivers.Titles(named("cassandra", "scylla", "mongo"), "and"),
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
