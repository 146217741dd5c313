package mongo

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"grind/service/store"
	"grind/service/xp"
)

func urlOf(t *testing.T, address store.Address) store.URL {
	t.Helper()
	u, err := address.URL()
	if err != nil {
		t.Fatal(err)
	}
	return u
}

func TestAURLCannotTurnRetriesOn(t *testing.T) {
	config, err := clientConfig(urlOf(t, "mongodb://ann:p@ss w/rd@db:1/?retryWrites=true&retryReads=true"), nil)
	if err != nil {
		t.Fatal(err)
	}
	if *config.RetryWrites || *config.RetryReads {
		t.Error("the driver would retry, and hide failures from the timing")
	}
	if config.Auth.Username != "ann" || config.Auth.Password != "p@ss w/rd" {
		t.Errorf("logs in as %q with %q", config.Auth.Username, config.Auth.Password)
	}
}

func TestAURLThatWouldSpoilARunIsRefusedWithoutItsPassword(t *testing.T) {
	for parameters, want := range map[store.Address]string{
		"w=0": "take w=0 out", "readPreference=nearest": "take readPreference out", "tls=perhaps": "cannot be used",
	} {
		_, err := clientConfig(urlOf(t, "mongodb://ann:hunter2@db/?"+parameters), nil)
		if got := fmt.Sprint(err); !strings.Contains(got, want) || strings.Contains(got, "hunter2") {
			t.Errorf("%s: got %s, want %q", parameters, got, want)
		}
	}
}

func TestAVariantGetsOnlyItsOwnCollectionsWithItsOptions(t *testing.T) {
	v := store.Holding(xp.Requests{Write: []xp.Request{xp.RequestAppendGrant}})
	v.Compression = "zstd"
	v.Indexes = []store.Index{
		{Collection: ledger, Keys: []string{"player", "-occurred_at"}}, {Collection: rollups, Keys: []string{"player"}},
	}
	var schema string
	for _, command := range schemaOf(specOf(v)) {
		schema += jsonOf(t, command)
	}
	for _, want := range []string{`"create":"ledger"`, "block_compressor=zstd", `{"player":1,"occurred_at":-1}`} {
		if !strings.Contains(schema, want) {
			t.Errorf("the schema lacks %s: %s", want, schema)
		}
	}
	if got := collectionsOf(specOf(v)); !slices.Equal(got, []string{ledger}) || strings.Contains(schema, `"rollups"`) {
		t.Errorf("a ledger alone gets %v: %s", got, schema)
	}
}

func TestAnIndexMustBeOnFieldsThatExist(t *testing.T) {
	for want, index := range map[string]store.Index{
		"<nil>":                 {Collection: "ledger", Keys: []string{"player", "-occurred_at"}},
		`did you mean "ledger"`: {Collection: "legder", Keys: []string{"player"}},
		`has no field "playr"`:  {Collection: "ledger", Keys: []string{"-playr"}},
		"needs keys":            {Collection: "ledger"},
	} {
		if got := fmt.Sprint(checkIndex(index)); !strings.Contains(got, want) {
			t.Errorf("%v: got %s, want %s", index, got, want)
		}
	}
}

func TestWhenAReadMayLag(t *testing.T) {
	for _, c := range []struct {
		read, write string
		nodes       int
		want        store.Freshness
	}{
		{"majority", "majority", 1, store.AlwaysFresh},
		{"majority", "majority", 3, store.FreshWithoutFaults},
		{"majority", "majority", 0, store.FreshWithoutFaults},
		{"local", "1", 3, store.FreshWithoutFaults},
		{"majority", "1", 3, store.MayLag},
		{"linearizable", "majority", 3, store.AlwaysFresh},
	} {
		if got := freshness(c.read, c.write, c.nodes); got != c.want {
			t.Errorf("%+v: got %d", c, got)
		}
	}
}

func TestOnlySeveralNodesAreAReplicaSet(t *testing.T) {
	for size, want := range map[int]string{1: "1.50", 3: "1.50 --replSet grind"} {
		command := nodeSettings(store.Node{ClusterSize: size, MemoryMiB: 1536}).Command
		if got := strings.Join(command, " "); !strings.HasSuffix(got, "--wiredTigerCacheSizeGB "+want) {
			t.Errorf("one of %d nodes runs %s", size, got)
		}
	}
}
