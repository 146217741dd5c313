package store_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/url"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"grind/secret"
	"grind/service/store"
	"grind/service/store/drivers"
)

func TestAURLAsPeopleTypeIt(t *testing.T) {
	t.Setenv("SECRET", "50%@x")
	none := url.Values{}
	for typed, want := range map[store.Address]store.URL{
		"CQL://db1:9042,db2": {Scheme: "cql", Hosts: []string{"db1:9042", "db2"}, Query: none},
		"cql://[::1]:9042/?dc=East": {
			Scheme: "cql", Hosts: []string{"[::1]:9042"}, Query: url.Values{"dc": {"East"}},
		},
		"cql://Ann:p@ss:/?#@db": {
			Scheme: "cql", User: "Ann", Password: "p@ss:/?#", Hosts: []string{"db"}, Query: none,
		},
		"cql://ann@corp:p%40ss@db?tls=1": {
			Scheme: "cql", User: "ann@corp", Password: "p@ss", Hosts: []string{"db"}, Query: url.Values{"tls": {"1"}},
		},
		"mongodb://ann:${SECRET}@db/app": {Scheme: "mongodb", User: "ann", Password: "50%@x", Hosts: []string{"db"},
			Path: "app", Query: none,
			FromEnvironment: secret.Values{{Text: "50%@x", Shown: "${SECRET}"}}},
		"mongodb+srv://ann@db.example": {
			Scheme: "mongodb+srv", User: "ann", Hosts: []string{"db.example"}, Query: none,
		},
	} {
		if err := drivers.Resolve(&typed); err != nil {
			t.Errorf("%s: %v", typed, err)
		}
		if got, _ := typed.URL(); !cmp.Equal(want, got) {
			t.Errorf("%s:\n%s", typed, cmp.Diff(want, got))
		}
	}
}

func TestABadAddressNamesItsMistakeButNotItsPassword(t *testing.T) {
	for typed, want := range map[store.Address]string{
		"casandra":                 `did you mean "cassandra"`,
		"mongodb":                  `did you mean "mongo"`,
		"db:9042":                  "looks like cql://",
		"ann:hunter2@db":           "looks like cql://",
		"unheard://ann:hunter2@db": "looks like cql://",
		"cql://ann:hunter2":        "host:port",
		"cql://ann:hunter2@":       "host:port",
		"cql://ann:hunter2%zz@db":  "%25",
		"cql://ann:${UNSET_X}@db":  "UNSET_X, which is not set",
	} {
		if err := drivers.Resolve(&typed); err == nil || !strings.Contains(err.Error(), want) ||
			strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want %q", string(typed), err, want)
		}
	}
}

func TestNoPasswordIsEverPrinted(t *testing.T) {
	const awkward = "@:/?#&=$ {}\"'\\,;\n"
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		password := ""
		for range 1 + random.IntN(5) {
			password += "SECRET"[:6*random.IntN(2)] + string(awkward[random.IntN(len(awkward))])
		}
		address := store.Address("mongodb://ann:" + password +
			"SECRET@db:1/?tls=true&tlsCertificateKeyFilePassword=SECRET&w=1")
		saved, _ := json.Marshal(address)
		const want = "mongodb://ann:${GRIND_PASSWORD}@db:1/?tls=true&" +
			"tlsCertificateKeyFilePassword=${GRIND_PASSWORD}&w=1"
		if printed := fmt.Sprint(address); printed != want || strings.Contains(string(saved), "SECRET") {
			t.Fatalf("%q prints as %q and is saved as %s", password, printed, saved)
		}
	}
	for _, harmless := range []string{
		"cql://ann:${MINE}@db:9042", "cql://db:9042,db2:9042?tls_key=a.pem", "rollup@mongo: read.errors == 0",
	} {
		if got := store.Redact(harmless); got != harmless {
			t.Errorf("%q became %q", harmless, got)
		}
	}
}

func TestAMessageLosesOnlyItsCredentials(t *testing.T) {
	unknown := store.Address("unheard://db")
	for _, harmless := range []string{
		drivers.Resolve(&unknown).Error(),
		store.URL{Scheme: "cql"}.Refused(io.EOF).Error(),
		`trying a@mongo on http://127.0.0.1:8080: the service answers 400: "no bob@example.com"`,
		"no answer from http://[::1]:80 or http://db: ask ops@example.com",
		"mongodb://db:1/?authSource=admin&tlsCertificateKeyFile=a.pem is down",
	} {
		if got := store.RedactLines(harmless); got != harmless {
			t.Errorf("%q became %q", harmless, got)
		}
	}
	for _, message := range []string{
		"open cql://ann:SECRET@db: no such file", "cql://a:SECRET@db and mongodb://b:SECRET@db:1, then",
		`unknown "cql://ann:SECRET@db" here`,
		"open https://db/a.csv?x=1&api_key=SECRET and https://SECRET@db/", "cql://ann:SECRET@db:9042?tls=1",
		"open https://db/?token=SECRET: no such file", `"ann:SECRET@db:9042" is not https://db`,
	} {
		for _, password := range []string{"hunter2", "12345", "hunter 2@/:"} {
			if strings.Contains(message, "https") && strings.Contains(password, " ") {
				continue
			}
			want := strings.ReplaceAll(message, "SECRET", "${GRIND_PASSWORD}")
			if got := store.RedactLines(strings.ReplaceAll(message, "SECRET", password)); got != want {
				t.Errorf("with %s, got %q", password, got)
			}
		}
	}
}

func TestAServersErrorDoesNotRepeatTheURLsCredentials(t *testing.T) {
	t.Setenv("WHO", "ann-of-ops")
	u, _ := store.Address("mongodb://${WHO}:hunter2@db/?apiKey=k3y-k3y").URL()
	got := u.Refused(errors.New("ann-of-ops, hunter2 and k3y-k3y are wrong")).Error()
	if !strings.Contains(got, "${WHO}, ${GRIND_PASSWORD} and ${GRIND_PASSWORD} are wrong") {
		t.Error(got)
	}
	got = store.Redact("mongodb://db/?w=1&apiKey=k3y&sig=a b")
	if got != "mongodb://db/?w=1&apiKey=${GRIND_PASSWORD}&sig=${GRIND_PASSWORD}" {
		t.Error(got)
	}
}
