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
	"grind/scenarios"
	"grind/scenarios/config"
	"grind/service/api"
	"grind/service/store"
	"grind/service/xp"
	"grind/units"
)

const shortestToken = 16

// Options are the flags of `grind serve`. What is empty takes its default.
type Options struct {
	// Designs names at most one of each domain's.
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
		Curve: xp.NewCurve(xp.DefaultSteps()),
	}
	served.ShutdownTime = cmp.Or(o.ShutdownTime, DefaultShutdownTime)
	chosen, err := o.choose()
	if err != nil {
		return err
	}
	listener, err := o.listen(ctx)
	if err != nil {
		return err
	}
	defer listener.Close() //nolint:errcheck // the server closes it, unless it never starts

	v := chosen[config.XPDomain]
	design, settings := v.XPDesign(served.Curve)
	served.XP = design
	served.Info = api.Info{
		Version: o.Version, Simulation: o.Simulation, XP: v.Design, Period: settings.Period, Grace: settings.Grace,
		Skew:         settings.Skew,
		Leaderboards: chosen[config.Leaderboards].Design, Profiles: chosen[config.Profiles].Design,
	}
	stores := &stores{config: &served, address: v.Store, options: v.Options, files: cmp.Or(o.Files, vfs.Default)}
	defer func() { err = errors.Join(err, stores.close()) }()
	if err := stores.open(ctx, cmp.Or(o.Data, DefaultData)); err != nil {
		return err
	}

	url := "http://" + listener.Addr().String()
	info := served.Info
	served.Log.Printf("Serving %s at %s, on %s.",
		strings.TrimSuffix(info.XP+", "+info.Leaderboards+", "+info.Profiles, ", "), url, stores.described)
	if o.Ready != nil {
		o.Ready(url)
	}
	return api.Serve(ctx, listener, served)
}

// choose returns each domain's variant, checked as a scenario's would be.
func (o Options) choose() (map[config.Domain]scenarios.Variant, error) {
	chosen := map[config.Domain]scenarios.Variant{}
	for _, name := range o.Designs {
		design, err := scenarios.FindDesign(strings.ToLower(strings.TrimSpace(name)))
		if err != nil {
			return nil, input.Errorf("--design: %w", err)
		}
		if earlier, taken := chosen[design.Domain]; taken {
			return nil, input.Errorf("--design: %s and %s are both for %s; choose one", earlier.Design, design.Name,
				design.Domain)
		}
		chosen[design.Domain] = scenarios.Variant{Design: design.Name}
	}
	for domain, design := range map[config.Domain]string{
		config.XPDomain: "rollup-safe", config.Leaderboards: "best-safe", config.Profiles: "normalized",
	} {
		chosen[domain] = scenarios.Variant{Design: cmp.Or(chosen[domain].Design, design)}
	}

	s := config.Defaults()
	s.Store = cmp.Or(o.Store, store.Embedded)
	s.Options = o.StoreOptions
	s.Variants = []scenarios.Variant{{Design: chosen[config.XPDomain].Design, Period: o.Period, Grace: o.Grace}}
	if err := scenarios.ResolveFlags(&s); err != nil {
		return nil, err
	}
	if s.Store.IsService() {
		return nil, input.Errorf("--store: a service needs a database, not another service")
	}
	chosen[config.XPDomain] = s.Variants[0]
	return chosen, nil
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
