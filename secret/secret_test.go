package secret_test

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"html"
	"math/rand/v2"
	"net/url"
	"strconv"
	"strings"
	"testing"
	"unicode/utf16"

	"grind/secret"
)

func inJSON(text string) string {
	quoted, _ := json.Marshal(text)
	return strings.ReplaceAll(string(quoted[1:len(quoted)-1]), "/", `\/`)
}

var escapings = map[string]func(string) string{
	"nothing": func(text string) string { return text },
	"JSON":    inJSON,
	"JSON in ASCII": func(text string) (escaped string) {
		for _, unit := range utf16.Encode([]rune(text)) {
			escaped += fmt.Sprintf(`\u%04X`, unit)
		}
		return escaped
	},
	"Go": func(text string) string {
		quoted := strconv.QuoteToASCII(text)
		return quoted[1 : len(quoted)-1]
	},
	"query": url.QueryEscape,
	"path":  url.PathEscape,
	"HTML":  html.EscapeString,
}

func randomSecret(random *rand.Rand) string {
	pieces := []string{
		"Q", "z", "7", "/", "+", "=", "&", "<", `"`, "'", `\`, "%", "%41", `\n`, "&lt;", "é", "😀", "_", "-",
	}
	text := "K"
	for range 4 + random.IntN(30) {
		text += pieces[random.IntN(len(pieces))]
	}
	return text + "9"
}

func TestASecretIsHiddenUnderAnyTwoEscapings(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for inner, first := range escapings {
		for outer, second := range escapings {
			for range 5 {
				value := randomSecret(random)
				text := "no (" + second(first(value)) + ") here"
				if got := (secret.Values{{Text: value, Shown: "${KEY}"}}).Redact(text); got != "no (${KEY}) here" {
					t.Fatalf("%q in %s in %s: %s became %s", value, inner, outer, text, got)
				}
			}
		}
	}
}

func TestASecretIsHiddenInBase64AndHexadecimal(t *testing.T) {
	const value = "s3?>>~cr3t??>"
	values := secret.Values{{Text: value, Shown: "#"}}
	for _, user := range []string{"", "a:", "an:", "ann:"} {
		for _, encoding := range []*base64.Encoding{base64.StdEncoding, base64.RawURLEncoding} {
			got := values.Redact(inJSON(encoding.EncodeToString([]byte(user + value))))
			if before, after, _ := strings.Cut(got, "#"); len(before) > len(user)*8/6+1 ||
				strings.Trim(after, "=") != "" {
				t.Errorf("after %q: %s", user, got)
			}
		}
	}
	if got := values.Redact(strings.ToUpper(hex.EncodeToString([]byte(value)))); got != "#" {
		t.Error(got)
	}
	basic := secret.Values{{Text: base64.StdEncoding.EncodeToString([]byte("ann:hunter2")), Shown: "#"}}
	if got := basic.Redact("wrong password hunter2 for ann"); got != "wrong password # for ann" {
		t.Error(got)
	}
}

func TestASecretIsHiddenWhereverItIsCut(t *testing.T) {
	for _, value := range []string{"ab+c/d<=0123456789/x", "correcthorsebatterystaple"} {
		values := secret.Values{{Text: value, Shown: "#"}}
		escaped := inJSON(value)
		for n := len(inJSON(value[:4])); n <= len(escaped); n++ {
			for _, format := range []string{"no %.*q", "no %.*s…", `{"no": "%.*s..."}`} {
				if got := values.Redact(fmt.Sprintf(format, n, escaped)); strings.Contains(got, value[:2]) ||
					strings.Contains(got, "123") {
					t.Errorf("cut at %d: %s", n, got)
				}
			}
		}
		if got := values.Redact("ends in " + value[len(value)-12:]); got != "ends in #" {
			t.Error(got)
		}
	}
}

func TestOtherWordsAreLeftAlone(t *testing.T) {
	values := secret.Values{
		{Text: "my-service-token", Shown: "${A}"}, {Text: "connection-secret", Shown: "${B}"},
		{Text: "1", Shown: "${C}"}, {Text: "TOKEN", Shown: "${TOKEN}"},
	}
	const text = `s.yaml:1: the service closed the connection: "100% \q &x; ${TOKEN}"`
	if got := values.Redact(text); got != text {
		t.Error(got)
	}
}

func TestWhichNamesSuggestACredential(t *testing.T) {
	for _, name := range strings.Fields("api_key apiKey APIKEY key X-Amz-Signature sig access_token refreshToken " +
		"client_secret Password pwd PHPSESSID session_id X-Auth jwt") {
		if !secret.IsName(name) {
			t.Errorf("%s is shown", name)
		}
	}
	for _, name := range strings.Fields("player monkey keyspace authSource authMechanism tlsCertificateKeyFile " +
		"author design passed spin session_count") {
		if secret.IsName(name) {
			t.Errorf("%s is hidden", name)
		}
	}
}
