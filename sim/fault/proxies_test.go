package fault

import (
	"context"
	"encoding/pem"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/valyala/fasthttp"

	"grind/scenarios/config"
	"grind/service/redelivery"
	"grind/service/store"
	"grind/service/store/web"
	"grind/units"
)

func TestFaultsOfConnectionsTouchOnlyTheRepliesOfAService(t *testing.T) {
	for _, scheme := range []string{"http", "https"} {
		t.Run(scheme, func(t *testing.T) {
			arrived := make(chan string, 100)
			service := httptest.NewUnstartedServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
				arrived <- r.Host
			}))
			defer service.Close()
			if scheme == "http" {
				service.Start()
			} else {
				service.StartTLS()
				trust(t, service)
			}
			u, err := store.Address(service.URL).URL()
			must(t, err)
			proxies := NewProxies(func(address string) (string, error) { return address, nil })
			defer proxies.Close()
			host := web.NewHost(u)
			defer func() { must(t, host.Close()) }()
			host.DialThrough(proxies)
			call := func(patience time.Duration) error {
				ctx, cancel := context.WithTimeout(t.Context(), patience)
				defer cancel()
				err := host.Do(ctx, http.MethodPost, "/", nil, func(*fasthttp.RequestHeader) {},
					func(int, []byte) error { return nil })
				select {
				case name := <-arrived:
					if name != u.Where() {
						t.Errorf("the request was for %s, and not for %s", name, u.Where())
					}
				case <-time.After(5 * time.Second):
					t.Fatalf("the request did not arrive: %v", err)
				}
				return err
			}

			const delay = 100 * units.Millisecond
			for _, f := range []config.Fault{
				{Do: config.Delay, By: delay}, {Do: config.Reset}, {Do: config.LoseReplies},
			} {
				must(t, call(5*time.Second)) // which also leaves a connection open, past its handshake
				undo, err := proxies.addToxic(f, "")
				must(t, err)
				began := time.Now()
				if f.Do == config.Delay {
					must(t, call(5*time.Second))
					if time.Since(began) < delay.Std() {
						t.Errorf("a delayed reply came after %s", time.Since(began))
					}
				} else if err := call(300 * time.Millisecond); !errors.As(err, new(*redelivery.Transient)) {
					t.Errorf("under %s the request gave %v", f.Do, err)
				}
				must(t, undo(t.Context()))
			}
			must(t, call(5*time.Second))
		})
	}
}

// trust must come before the process first checks a certificate.
func trust(t *testing.T, service *httptest.Server) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux takes its authorities from SSL_CERT_FILE")
	}
	path := filepath.Join(t.TempDir(), "authority.pem")
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: service.Certificate().Raw})
	must(t, os.WriteFile(path, certificate, 0o600))
	t.Setenv("SSL_CERT_FILE", path)
}
