//go:build databases

package postgres_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"net"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/testcontainers/testcontainers-go"

	"grind/docker"
	"grind/input"
	"grind/scenarios"
	"grind/service/store"
	"grind/sim"
)

// password has what a URL would need escaped. Its first word is looked for in everything that a run puts out.
const password = "hunter2 p@ss:/?#"

// certificate writes a self-signed one for 127.0.0.1, and its key.
func certificate(t *testing.T) (public, private string) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(t, err)
	template := &x509.Certificate{
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour),
		IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, IsCA: true, BasicConstraintsValid: true,
	}
	template.Subject.CommonName = "grind test"
	signed, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	must(t, err)
	encoded, err := x509.MarshalPKCS8PrivateKey(key)
	must(t, err)
	return saved(t, "ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed}))),
		saved(t, "key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: encoded})))
}

// startGuarded returns the address of a server that has TLS, passwords and few connections. The user player may only
// make schemas, and guest may not.
func startGuarded(t *testing.T, public, private string) string {
	spec := newSpec()
	spec.Customize = []testcontainers.ContainerCustomizer{
		testcontainers.WithFiles(
			testcontainers.ContainerFile{HostFilePath: public, ContainerFilePath: "/ca.pem", FileMode: 0o644},
			testcontainers.ContainerFile{HostFilePath: private, ContainerFilePath: "/key.pem", FileMode: 0o644}),
		testcontainers.WithEnv(map[string]string{
			"POSTGRES_HOST_AUTH_METHOD": "scram-sha-256", "POSTGRES_PASSWORD": "admin",
		}),
		// The server takes only a key that no other user can read.
		testcontainers.WithCmd("sh", "-c", "install -o postgres -m 600 /key.pem /own.pem && exec docker-entrypoint.sh "+
			"postgres -c ssl=on -c ssl_cert_file=/ca.pem -c ssl_key_file=/own.pem -c max_connections=25"),
	}
	spec.Login = func(u *store.URL) { u.Password = "admin" }
	cluster, err := docker.Start(t.Context(), spec, func(string) {})
	must(t, err)
	t.Cleanup(func() { must(t, cluster.Remove()) })
	execute(t, bare(t, "postgres://postgres:admin@"+cluster.Published()[0]),
		"CREATE USER player PASSWORD '"+password+"' CONNECTION LIMIT 10; GRANT CREATE ON DATABASE postgres TO player; "+
			"CREATE USER guest PASSWORD 'hunter2'")
	return cluster.Published()[0]
}

func closedPort(t *testing.T) string {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	must(t, err)
	must(t, listener.Close())
	return listener.Addr().String()
}

func TestLoginsAndTLS(t *testing.T) {
	t.Parallel()
	public, private := certificate(t)
	stranger, _ := certificate(t)
	host := startGuarded(t, public, private)
	player := "postgresql://player:" + password + "@" + host
	const few = "/postgres?pool_max_conns=3"
	for _, c := range []struct{ url, says string }{
		{player + few + "&sslmode=verify-full&sslrootcert=" + url.QueryEscape(public), `"tls":"true"`},
		{player + few + "&sslmode=disable&synchronous_commit=off", "A crash loses the latest"},
		{player + few + "&sslmode=verify-full&sslrootcert=" + url.QueryEscape(stranger), "Check sslmode, sslrootcert"},
		{player + few + "&tls=true", "Check sslmode, sslrootcert"},
		{player + few + "&sslmodel=require", "parameters of the URL"},
		{player + "/postgres", "grind opens 32, and there is room for"},
		{player + "/postgres?pool_max_conns=none", "must be a number"},
		{player + "/nowhere", "Name a database that exists"},
		{"postgres://player:hunter2wrong@" + host + few, "refused the login"},
		{"postgres://guest:hunter2@" + host + few, "CREATE on the database"},
		{"postgres://player:hunter2@" + closedPort(t), "Check the host and the port"},
		{sharedURL() + "?sslmode=require", "Check sslmode"},
		{player + "/postgres?pool_max_conns=11", "connection limit"},
	} {
		s := small(t, "xp-rollups", 10, 1, scenarios.Overrides{Store: c.url, Designs: []string{"ledger"}})
		r, err := sim.Run(t.Context(), s, sim.Options{})
		said, _ := json.Marshal(r)
		if err != nil {
			said = []byte(err.Error())
		}
		isUsersError := err == nil || input.IsBad(err) || strings.Contains(c.says, "host")
		if !strings.Contains(string(said), c.says) || strings.Contains(string(said), "hunter2") || !isUsersError {
			t.Errorf("%s: want %q and no password, got %.600s", c.url, c.says, said)
		}
	}
}

func TestAServerThatSaysNothingIsGivenUpWithinSeconds(t *testing.T) {
	t.Parallel()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	must(t, err)
	defer func() { must(t, listener.Close()) }()
	began := time.Now()
	_, err = docker.Connect(t.Context(), store.Address("postgres://"+listener.Addr().String()), nil)
	if err == nil || !strings.Contains(err.Error(), "no answer from") || time.Since(began) > 3*store.ConnectTimeout {
		t.Errorf("after %s: %v", time.Since(began), err)
	}
}

func TestOnlyASchemaThatGrindMadeIsDropped(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	conn := bare(t, sharedURL())
	theirs, ours := newName(), newName()
	execute(t, conn, "CREATE SCHEMA "+theirs+"; CREATE TABLE "+theirs+".ledger AS SELECT 1")
	server := connect(t, sharedURL()+"?pool_max_conns=2")
	err := server.Create(ctx, []store.Variant{
		{Namespace: ours, Schemas: []store.Schema{everyXPTable}}, {Namespace: theirs},
	})
	if !input.IsBad(err) {
		t.Errorf("a name that is taken gave %v", err)
	}
	must(t, server.Drop(ctx))
	left := ask[string](t, conn,
		"SELECT string_agg(schemaname, ' ') FROM pg_tables WHERE schemaname IN ('"+ours+"', '"+theirs+"')")
	manifest, err := server.Manifest(ctx, ours)
	if left != theirs || manifest != "" || err != nil {
		t.Errorf("the tables left are in %q; the manifest is %q, %v", left, manifest, err)
	}
}
