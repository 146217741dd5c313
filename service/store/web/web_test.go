//go:debug x509usefallbackroots=1
package web_test

import (
	"context"
	"crypto/x509"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/valyala/fasthttp"

	"grind/service/store"
	"grind/service/store/web"
)

func answer(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	switch r.URL.Path {
	case "/base/cookies":
		w.Header().Set("Set-Cookie", strings.Repeat("c", 20_000))
	case "/base/chunks":
		w.(http.Flusher).Flush()
	case "/base/last":
		w.Header().Set("Connection", "close")
	case "/base/slow":
		<-r.Context().Done()
	case "/base/dropped":
		panic(http.ErrAbortHandler)
	}
	_, _ = io.WriteString(w, r.Method+" "+r.RequestURI+" "+string(body))
}

func connect(t *testing.T, server *httptest.Server) func(path string, body []byte) (string, error) {
	t.Cleanup(server.Close)
	u, err := store.Address(server.URL + "/base/").URL()
	if err != nil {
		t.Fatal(err)
	}
	host := web.NewHost(u)
	t.Cleanup(func() { _ = host.Close() })
	return func(path string, body []byte) (said string, _ error) {
		patience := time.Minute
		if path == "/slow" {
			patience = 50 * time.Millisecond
		}
		ctx, cancel := context.WithTimeout(t.Context(), patience)
		defer cancel()
		err := host.Do(ctx, http.MethodPut, path, body, func(*fasthttp.RequestHeader) {},
			func(_ int, answer []byte) error { said = string(answer); return nil })
		return said, err
	}
}

func TestAConnectionIsKeptOnlyWhileItIsSound(t *testing.T) {
	var opened atomic.Int64
	server := httptest.NewUnstartedServer(http.HandlerFunc(answer))
	server.Config.IdleTimeout = 1100 * time.Millisecond
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			opened.Add(1)
		}
	}
	server.Start()
	do := connect(t, server)
	expect := func(path string, connections int64) {
		t.Helper()
		body := strings.Repeat("x", 5000*len(path))
		if said, err := do(path, []byte(body)); err != nil || said != "PUT /base"+path+" "+body ||
			opened.Load() != connections {
			t.Errorf("%s: %.40q, %v, on connection %d and not %d", path, said, err, opened.Load(), connections)
		}
	}
	for _, path := range []string{"/a/%2E%2E//b?c=%20", "/cookies", "/chunks", "/last"} {
		expect(path, 1)
	}
	expect("/next", 2)
	if _, err := do("/slow", nil); !web.IsTimeout(err) {
		t.Errorf("no answer gave %v", err)
	}
	expect("/next", 3)
	if _, err := do("/dropped", nil); err == nil || web.IsTimeout(err) {
		t.Errorf("a dropped connection gave %v", err)
	}
	expect("/next", 4) // so it was not sent again
	time.Sleep(1300 * time.Millisecond)
	expect("/after-a-rest", 5)
}

// trust is once for all, since a process's roots can be set only once.
var trust sync.Once

func TestHTTPSNeedsATrustedCertificateForTheName(t *testing.T) {
	server := httptest.NewTLSServer(http.HandlerFunc(answer))
	do := connect(t, server)
	trust.Do(func() {
		if _, err := do("/", nil); !errors.As(err, new(x509.UnknownAuthorityError)) {
			t.Errorf("an unknown authority's certificate gave %v", err)
		}
		roots := x509.NewCertPool()
		roots.AddCert(server.Certificate())
		x509.SetFallbackRoots(roots)
	})
	for _, body := range []string{"short", strings.Repeat("several records ", 10_000)} {
		if said, err := do("/secure", []byte(body)); err != nil || said != "PUT /base/secure "+body {
			t.Errorf("%.40q, %v", said, err)
		}
	}
	server.URL = strings.Replace(server.URL, "127.0.0.1", "localhost", 1)
	if _, err := connect(t, server)("/", nil); !errors.As(err, new(x509.HostnameError)) {
		t.Errorf("a certificate for another name gave %v", err)
	}
}
