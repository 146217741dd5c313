// Package servetest starts the real service for a test, on a loopback port of its own.
package servetest

import (
	"cmp"
	"context"
	"sync"
	"testing"

	"grind/serve"
	"grind/service/api"
	"grind/service/store"
)

// Start returns the service's URL, and a way to stop it before the test ends.
func Start(t testing.TB, options serve.Options) (url string, stop func()) {
	t.Helper()
	ctx, cancel := context.WithCancel(context.Background())
	ready := make(chan string, 1)
	ended := make(chan error, 1)
	options.Listen = "127.0.0.1:0"
	options.Data = cmp.Or(options.Data, t.TempDir())
	options.Ready = func(url string) { ready <- url }
	go func() { ended <- serve.Run(ctx, options) }()
	select {
	case url = <-ready:
	case err := <-ended:
		cancel()
		t.Fatal(err)
	}
	stop = sync.OnceFunc(func() {
		cancel()
		if err := <-ended; err != nil {
			t.Error(err)
		}
	})
	t.Cleanup(stop)
	return url, stop
}

// Connect returns a client of a service that needs no token.
func Connect(t testing.TB, url, prefix string) *api.Client {
	t.Helper()
	u, err := store.Address(url).URL()
	if err != nil {
		t.Fatal(err)
	}
	client, err := api.Connect(t.Context(), u, "", prefix)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = client.Close() })
	return client
}
