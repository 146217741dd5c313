//go:build databases

package integration

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	gocql "github.com/apache/cassandra-gocql-driver/v2"
	"github.com/testcontainers/testcontainers-go"
	"github.com/tidwall/gjson"
	"go.mongodb.org/mongo-driver/v2/bson"
	driver "go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"grind/docker"
	"grind/service/store"
)

// password has what a URL would need escaped. Its first word is looked for in everything that a run puts out.
const password = "hunter2 p@ss:/?#"

// certificate writes a self-signed one for 127.0.0.1, and returns its file, and one that also holds its key.
func certificate(t *testing.T) (public, withKey string) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(t, err)
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: "grind test"}, NotBefore: time.Now().Add(-time.Hour),
		NotAfter:    time.Now().Add(time.Hour),
		IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, IsCA: true, BasicConstraintsValid: true,
	}
	signed, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	must(t, err)
	private, err := x509.MarshalPKCS8PrivateKey(key)
	must(t, err)
	text := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed})
	public = filepath.Join(t.TempDir(), "ca.pem")
	withKey = filepath.Join(t.TempDir(), "key.pem")
	must(t, os.WriteFile(public, text, 0o600))
	must(t, os.WriteFile(withKey, append(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private}), text...),
		0o600))
	return public, withKey
}

func withFiles(public, withKey string, more ...testcontainers.ContainerFile) testcontainers.ContainerCustomizer {
	return testcontainers.WithFiles(append(more,
		testcontainers.ContainerFile{HostFilePath: public, ContainerFilePath: "/ca.pem", FileMode: 0o644},
		testcontainers.ContainerFile{HostFilePath: withKey, ContainerFilePath: "/key.pem", FileMode: 0o644})...)
}

const guardedCassandra = `
num_tokens: 4
partitioner: org.apache.cassandra.dht.Murmur3Partitioner
commitlog_sync: periodic
commitlog_sync_period: 10s
endpoint_snitch: SimpleSnitch
seed_provider: [{class_name: org.apache.cassandra.locator.SimpleSeedProvider, parameters: [{seeds: 127.0.0.1}]}]
listen_address: 127.0.0.1
rpc_interface: eth0
authenticator: PasswordAuthenticator
authorizer: CassandraAuthorizer
client_encryption_options:
  enabled: true
  optional: false
  require_client_auth: true
  keystore: /key.pem
  truststore: /ca.pem
  ssl_context_factory: {class_name: org.apache.cassandra.security.PEMBasedSslContextFactory}
`

// guardCassandra returns a node that needs TLS with a client certificate, and a user who may only make keyspaces.
func guardCassandra(t *testing.T, public, withKey string) (*docker.Cluster, url.Values) {
	parameters := url.Values{"tls_ca": {public}, "tls_cert": {public}, "tls_key": {withKey}}
	spec := specOf(store.Cassandra)
	spec.Customize = []testcontainers.ContainerCustomizer{
		withFiles(public, withKey, testcontainers.ContainerFile{
			Reader: strings.NewReader(guardedCassandra), ContainerFilePath: "/guarded.yaml", FileMode: 0o644,
		}),
		testcontainers.WithEnv(map[string]string{"JVM_EXTRA_OPTS": "-Dcassandra.config=file:///guarded.yaml " +
			"-Dcassandra.skip_wait_for_gossip_to_settle=0 -Dcassandra.superuser_setup_delay_ms=0"}),
	}
	spec.Login = func(u *store.URL) {
		u.User = "cassandra"
		u.Password = "cassandra"
		u.Query = url.Values{
			"tls_ca": {public}, "tls_cert": {public}, "tls_key": {withKey}, "tls_server_name": {"127.0.0.1"},
		}
	}
	cluster := startOwn(t, spec)

	config := gocql.NewCluster(cluster.Published()...)
	config.Authenticator = gocql.PasswordAuthenticator{Username: "cassandra", Password: "cassandra"}
	config.SslOpts = &gocql.SslOptions{CaPath: public, CertPath: public, KeyPath: withKey, EnableHostVerification: true}
	session, err := config.CreateSession()
	must(t, err)
	defer session.Close()
	must(t, session.Query("CREATE ROLE player WITH LOGIN = true AND PASSWORD = '"+password+"'").Exec())
	must(t, session.Query("GRANT CREATE ON ALL KEYSPACES TO player").Exec())
	return cluster, parameters
}

// guardMongo is the same for MongoDB, whose user may not flush. It runs open until that user exists.
func guardMongo(t *testing.T, public, withKey string) (*docker.Cluster, url.Values) {
	const mongod = "mongod --bind_ip_all --tlsMode requireTLS --tlsCertificateKeyFile /key.pem --tlsCAFile /ca.pem"
	parameters := url.Values{"tlsCAFile": {public}, "tlsCertificateKeyFile": {withKey}}
	spec := specOf(store.Mongo)
	spec.Customize = []testcontainers.ContainerCustomizer{
		withFiles(public, withKey), testcontainers.WithCmd("sh", "-c", mongod+"; exec "+mongod+" --auth"),
	}
	spec.Login = func(u *store.URL) {
		u.Query = url.Values{"tlsInsecure": {"true"}, "tlsCertificateKeyFile": {withKey}}
	}
	cluster := startOwn(t, spec)

	client, err := driver.Connect(options.Client().ApplyURI(urlOf(cluster) + "/?" + parameters.Encode()))
	must(t, err)
	defer func() { _ = client.Disconnect(t.Context()) }()
	must(t, client.Database("admin").RunCommand(t.Context(), bson.D{
		{Key: "createUser", Value: "player"}, {Key: "pwd", Value: password},
		{Key: "roles", Value: bson.A{"readWriteAnyDatabase", "dbAdminAnyDatabase"}},
	}).Err())
	_, err = cluster.Exec(t.Context(), "sh", "-c", "kill $(cat /data/db/mongod.lock)")
	must(t, err)
	for began := time.Now(); ; time.Sleep(100 * time.Millisecond) {
		_, err := client.ListDatabaseNames(t.Context(), bson.D{})
		if err != nil && strings.Contains(err.Error(), "Unauthorized") {
			break
		} else if time.Since(began) > time.Minute {
			t.Fatalf("the server is still open, or gone: %v", err)
		}
	}
	return cluster, parameters
}

func TestLoginsAndTLS(t *testing.T) {
	public, withKey := certificate(t)
	stranger, _ := certificate(t)
	for name, guard := range map[store.Address]func(*testing.T, string, string) (*docker.Cluster, url.Values){
		store.Cassandra: guardCassandra, store.Mongo: guardMongo,
	} {
		if !slices.Contains(stores(), name) {
			continue
		}
		t.Run(string(name), func(t *testing.T) {
			cluster, parameters := guard(t, public, withKey)
			address := func(login string) string {
				return cluster.URL().Scheme + "://" + login + cluster.Published()[0] + "/?" + parameters.Encode()
			}
			t.Setenv("GRIND_PASSWORD", password)
			// The password and the certificates reach workers too.
			onWorkers := onKubernetes(t).grind(t, 2, "--store", address("player:"+password+"@"), "--designs", "ledger",
				"--players", "20", "--weeks", "1", "--duration", "100ms", "--out", t.TempDir())
			if said, err := onWorkers.CombinedOutput(); err != nil || strings.Contains(string(said), "hunter2") {
				t.Errorf("%v: %s", err, said)
			}
			for _, c := range []struct {
				store string
				code  int
				says  string
			}{
				{address("player:" + password + "@"), 0, "could not flush"},
				{address("player:${GRIND_PASSWORD}@"), 0, "player:${GRIND_PASSWORD}@"},
				{address("player:hunter2wrong@"), 2, "refused the login"},
				{address(""), 2, "log"},
				{strings.Replace(address("player:"+password+"@"), url.QueryEscape(public), stranger, 1), 2, "TLS with"},
				{strings.Split(address("player:hunter2@"), "/?")[0], 1, "tls=true"},
			} {
				out := t.TempDir()
				said, err := program(t, "run", "--store", c.store, "--players", "20", "--weeks", "1", "--duration",
					"100ms", "--out", out).CombinedOutput()
				saved, _ := os.ReadFile(filepath.Join(out, "result.json"))
				page, _ := os.ReadFile(filepath.Join(out, "report.html"))
				if exitCode(err) != c.code || !strings.Contains(string(said), c.says) ||
					strings.Contains(string(slices.Concat(said, saved, page)), "hunter2") {
					t.Errorf("%s: %v, want %d and %q, and no password:\n%s", c.store, err, c.code, c.says, said)
				}
				if tls := gjson.GetBytes(saved, "variants.0.database.settings.tls"); c.code == 0 && !tls.Bool() {
					t.Errorf("tls is %s", tls)
				}
			}
		})
	}
}
