// Package serve puts the reference service together: a design for each domain, a store that outlives the process,
// and a port.
package serve

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log"
	"net"
	"strings"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"

	"grind/input"
	"grind/service/api"
	"grind/service/store"
	"grind/units"
)

const shortestToken = 16

// Options are the flags of `grind serve`. What is empty takes its default.
type Options struct {
	// Designs names at most one design for each domain.
	Designs       []string
	Period, Grace *units.Duration
	Store         store.Address
	StoreOptions  store.Options
	// Data is the folder that holds the embedded store, or the name of what the service has made on a server.
	Data, Listen string
	Token        string
	Simulation   bool
	Version      string

	// ShutdownTime is how long a shutdown waits for the requests that have begun.
	ShutdownTime time.Duration
	// Files is where the embedded store's are. The default is the machine's file system.
	Files vfs.FS

	Now func() time.Time
	Log io.Writer
	// Ready is told the service's URL once it is listening.
	Ready func(url string)
}

// The defaults of Options.
const (
	DefaultData   = "grind-data"
	DefaultListen = "127.0.0.1:8080"
	// DefaultShutdownTime leaves time to close the stores before Docker, after ten seconds, would kill the service.
	DefaultShutdownTime = 5 * time.Second
)

// Run serves until ctx ends, and returns nil once it has then stopped in good order.
func Run(ctx context.Context, o Options) (err error) {
	if o.Now == nil {
		o.Now = time.Now
	}
	served := api.Config{
		Token: o.Token, Now: o.Now, Log: log.New(cmp.Or(o.Log, io.Discard), "", 0),
		Info: api.Info{Version: o.Version, Simulation: o.Simulation},
	}
	served.ShutdownTime = cmp.Or(o.ShutdownTime, DefaultShutdownTime)
	v, err := o.configure(&served)
	if err != nil {
		return err
	}
	listener, err := o.listen(ctx)
	if err != nil {
		return err
	}
	defer listener.Close() //nolint:errcheck // the server closes it, unless it never starts

	stores := &stores{config: &served, address: v.Store, options: v.Options, files: cmp.Or(o.Files, vfs.Default)}
	defer func() { err = errors.Join(err, stores.close()) }()
	if err := stores.open(ctx, cmp.Or(o.Data, DefaultData)); err != nil {
		return err
	}

	url := "http://" + listener.Addr().String()
	served.Log.Printf("Serving %s at %s, on %s.", strings.Join(designsOf(served.Info), ", "), url, stores.described)
	if o.Ready != nil {
		o.Ready(url)
	}
	return api.Serve(ctx, listener, served)
}

// listen looks at the address before it binds, so that nothing is ever open to others without a token.
func (o Options) listen(ctx context.Context) (net.Listener, error) {
	typed := cmp.Or(o.Listen, DefaultListen)
	address, err := net.ResolveTCPAddr("tcp", typed)
	switch {
	case err != nil:
		return nil, input.Errorf("--listen: %w; write it like %s", err, DefaultListen)
	case o.Token != "" && (len(o.Token) < shortestToken ||
		strings.ContainsFunc(o.Token, func(r rune) bool { return r <= ' ' || r > '~' })):
		return nil, input.Errorf("%s must be at least %d characters of ASCII, with no spaces", api.TokenVariable,
			shortestToken)
	case o.Token == "" && !address.IP.IsLoopback():
		return nil, input.Errorf("--listen %s is open to other machines, so it needs a token: "+
			"put one in the environment variable %s", typed, api.TokenVariable)
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address.String())
	if err != nil {
		return nil, input.Errorf("%w; choose another address with --listen", err)
	}
	return listener, nil
}
