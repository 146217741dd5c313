//go:build databases

package valkey_test

import (
	"bytes"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/testcontainers/testcontainers-go"

	"grind/docker"
	"grind/input"
	"grind/service/store"
	"grind/service/store/valkey"
	"grind/sim"
)

// certificate returns one for 127.0.0.1 that signs itself, with its key.
func certificate(t *testing.T) []byte {
	server := httptest.NewTLSServer(nil)
	defer server.Close()
	key, err := x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey)
	must(t, err)
	return slices.Concat(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}))
}

func TestLoginsAndTLS(t *testing.T) {
	text := certificate(t)
	file := filepath.Join(t.TempDir(), "both.pem")
	must(t, os.WriteFile(file, text, 0o600))
	spec := specOf(store.Valkey)
	spec.Customize = []testcontainers.ContainerCustomizer{
		testcontainers.WithFiles(testcontainers.ContainerFile{
			Reader: bytes.NewReader(text), ContainerFilePath: "/both.pem", FileMode: 0o644,
		}),
		testcontainers.WithCmdArgs(strings.Fields(`--port 0 --tls-port 6379 --tls-auth-clients no
			--tls-cert-file /both.pem --tls-key-file /both.pem --requirepass hunter2
			--user ann on >hunter2 ~grind_* +@all -@dangerous +info
			--user bob on >hunter2 ~theirs:* +@all
			--user cat on >hunter2 ~* +@all -@dangerous`)...),
	}
	spec.Login = func(u *store.URL) {
		u.Password = "hunter2"
		u.Query = url.Values{"tls_ca": {file}, "tls_server_name": {"127.0.0.1"}}
	}
	host := startOwn(t, spec).Published()[0]
	trusted := host + "/2?tls_ca=" + file

	v := run(t, boardsOn(t, "rediss://ann:hunter2@"+trusted, "sorted-set", 50), sim.Options{}).Variants[0]
	if settings := v.Database.Settings; v.Audit.PlayersWrong > 0 || v.HasErrors() || settings["tls"] != "true" ||
		settings["persistence"] != "append-only file" || strings.Contains(v.Store, "hunter2") {
		t.Errorf("on %s with %v, the audit is %+v", v.Store, settings, v.Audit)
	}
	for address, want := range map[string]string{
		"rediss://:hunter2x@" + trusted:                    "refused the login",
		"rediss://ann:hunter2x@" + trusted:                 "refused the login",
		"rediss://" + trusted:                              "refused the login",
		"rediss://cat:hunter2@" + trusted:                  "needs the command INFO",
		"rediss://:hunter2@" + host:                        "Check tls_ca",
		"redis://:hunter2@" + host:                         "rediss://",
		"rediss://:hunter2@" + host + "/99?tls_ca=" + file: "number of the database",
	} {
		_ = wantFailure(t, address, want)
	}
	_, err := sim.Run(t.Context(), boardsOn(t, "rediss://bob:hunter2@"+trusted, "sorted-set", 50), sim.Options{})
	if !input.IsBad(err) || !strings.Contains(err.Error(), "~grind_*") {
		t.Errorf("a user who may not write is told: %v", err)
	}
}

func TestAServerThatOthersUse(t *testing.T) {
	cluster := startOwn(t, specOf(store.Valkey))
	other := bareClient(t, cluster)
	theirs := []string{"theirs", "with"}
	other.do("MSET", theirs[0], "1", theirs[1], "2")
	onlyTheirsAreLeft := func(t *testing.T) {
		t.Helper()
		if keys := other.keys(); !slices.Equal(keys, theirs) {
			t.Errorf("the server has %d keys, beginning %q", len(keys), keys[:min(len(keys), 5)])
		}
	}

	t.Run("a prefix is claimed once, and removed by the command that is shown", func(t *testing.T) {
		for _, isFirst := range []bool{true, false} {
			server, err := valkey.Connect(t.Context(), store.URL{Scheme: "redis", Hosts: cluster.URL().Hosts}, cluster)
			must(t, err)
			defer func() { must(t, server.Close()) }()
			if err := server.Create(t.Context(), []store.Variant{{Namespace: "grind_a"}}); isFirst != (err == nil) {
				t.Fatalf("first: %t; %v", isFirst, err)
			} else if isFirst {
				other.do("SET", "grind_a:a key with\ntheirs in it", "3")
				continue
			}
			must(t, server.Drop(t.Context()))
			if keys := other.keys(); len(keys) != 4 {
				t.Errorf("a run that did not make the prefix left %q", keys)
			}
			_, err = cluster.Exec(t.Context(), "sh", "-c", server.HowToDrop("grind_a"))
			must(t, err)
		}
		onlyTheirsAreLeft(t)
	})
	t.Run("no connection to spare", func(t *testing.T) {
		other.do("CONFIG", "SET", "maxclients", "1")
		defer other.do("CONFIG", "SET", "maxclients", "100")
		_ = wantFailure(t, urlOf(cluster), "maxclients")
	})
	t.Run("a run stops before anything is evicted", func(t *testing.T) {
		other.do("CONFIG", "SET", "maxmemory", "8mb", "maxmemory-policy", "allkeys-lru")
		_, err := sim.Run(t.Context(), boardsOn(t, urlOf(cluster), "sorted-set", 5000), sim.Options{})
		if !input.IsBad(err) || !strings.Contains(err.Error(), "maxmemory") {
			t.Errorf("got: %v", err)
		}
		if stats, _ := other.do("INFO", "stats").ToString(); !strings.Contains(stats, "evicted_keys:0\r") {
			t.Error("keys were evicted")
		}
		onlyTheirsAreLeft(t)
	})
}

// TestTheServerAgreesWhichWordsAreKeys holds the table of commands to each server's own.
func TestTheServerAgreesWhichWordsAreKeys(t *testing.T) {
	onEachServer(t, func(t *testing.T, _ store.Address, cluster *docker.Cluster) {
		other := bareClient(t, cluster)
		valkey.KeysOfEachCommand(func(name string, writes bool, keysAmong func(int) []int) {
			described, err := other.do("COMMAND", "INFO", name).ToArray()
			must(t, err)
			parts, err := described[0].ToArray()
			must(t, err)
			length, _ := parts[1].AsInt64() // negative for "at least"
			flags, _ := parts[2].AsStrSlice()
			if length < 0 {
				length = 9
			}
			// Each word is the number 2 where it may count keys, and else says where it is.
			words := []string{name}
			for i := int64(1); i < length; i++ {
				words = append(words, "2")
			}
			var want []string
			for _, place := range keysAmong(len(words)) {
				words[place] = fmt.Sprint("word", place)
				want = append(want, words[place])
			}
			got, err := other.do(append([]string{"COMMAND", "GETKEYS"}, words...)...).AsStrSlice()
			slices.Sort(got)
			if err != nil || !slices.Equal(got, want) || writes != slices.Contains(flags, "write") {
				t.Errorf("%q has the keys %q and the flags %q; grind has %q, and writes: %t", words, got, flags, want,
					writes)
			}
		})
	})
}
