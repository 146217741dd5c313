package valkey_test

import (
	"net"
	"strings"
	"testing"
	"time"

	"grind/input"
	"grind/scenarios"
	"grind/service/store"
	"grind/service/store/valkey"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// wantFailure fails unless connecting does, soon, with a message that has some words and not the password.
func wantFailure(t *testing.T, address, words string) error {
	t.Helper()
	u, err := store.Address(address).URL()
	must(t, err)
	began := time.Now()
	server, err := valkey.Connect(t.Context(), u, nil)
	if err == nil {
		must(t, server.Close())
		t.Fatalf("connected to %s", store.Address(address))
	}
	if text := err.Error(); !strings.Contains(text, words) || strings.Contains(text, "hunter2") {
		t.Errorf("want %q and no password, got: %v", words, err)
	}
	if took := time.Since(began); took > 3*store.ConnectTimeout {
		t.Errorf("the message took %s", took)
	}
	return err
}

// closedPort returns an address on loopback at which nothing listens.
func closedPort(t *testing.T) string {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	must(t, err)
	must(t, listener.Close())
	return listener.Addr().String()
}

func TestAURLThatCannotWorkIsExplained(t *testing.T) {
	host := closedPort(t)
	for address, want := range map[string]string{
		"redis://hunter2@" + host:                     "has no colon",
		"redis://" + host + "," + host:                "names one server",
		"redis://" + host + "/boards":                 "number of a database",
		"redis://" + host + "?password=hunter2":       "takes only the parameters",
		"rediss://" + host + "?tls=false":             "tls must be true",
		"rediss://" + host + "?tls_ca=" + t.TempDir(): "Check tls_ca",
	} {
		if err := wantFailure(t, address, want); !input.IsBad(err) {
			t.Errorf("not taken for bad input: %v", err)
		}
	}
	_ = wantFailure(t, "redis://:hunter2@"+host, "no answer from "+host)
}

func TestAScenarioThatCannotRunIsRefusedWithItsReason(t *testing.T) {
	sortedSet := []string{"sorted-set"}
	for want, o := range map[string]scenarios.Overrides{
		"by-track needs tables of sorted rows": {Store: store.Valkey},
		"the design sorted-set":                {Store: "redis://127.0.0.1", Designs: []string{"best-safe"}},
		"sorted-set needs sorted sets":         {Store: store.Mongo, Designs: sortedSet},
		"choose memory, valkey, redis":         {Store: store.Embedded, Designs: sortedSet},
		"without replicas": {
			Store: store.Redis, Designs: sortedSet, Options: store.Options{Nodes: 3},
		},
		"changes no setting": {
			Store: "redis://127.0.0.1", Designs: sortedSet, Options: store.Options{Persistence: "always"},
		},
	} {
		if _, err := scenarios.Load("leaderboards", o); !input.IsBad(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got: %v", want, err)
		}
	}
}
