package fault

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"sync"

	toxiproxy "github.com/Shopify/toxiproxy/v2"
	"github.com/rs/zerolog"

	"grind/scenarios/config"
	"grind/service/store"
)

// Proxies puts a Toxiproxy of this run's own, on loopback, between grind and each node that its driver asks for.
// It implements store.Dialer.
type Proxies struct {
	// route says where a node, by the address that it advertises, is really reached now.
	route  func(address string) (string, error)
	server *toxiproxy.ApiServer

	mu      sync.Mutex
	proxies map[string]*toxiproxy.Proxy // by upstream; each one's Name is its node's address
	toxics  map[string]toxic
	made    int
}

type toxic struct{ json, only string }

// NewProxies starts each when it is first needed.
func NewProxies(route func(address string) (string, error)) *Proxies {
	return &Proxies{
		route: route, server: toxiproxy.NewServer(toxiproxy.NewMetricsContainer(nil), zerolog.Nop()),
		proxies: map[string]*toxiproxy.Proxy{}, toxics: map[string]toxic{},
	}
}

// DialContext implements store.Dialer.
func (p *Proxies) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	listening, err := p.proxyFor(ctx, address)
	if err != nil {
		return nil, err
	}
	return store.DialAs(ctx, network, listening, address)
}

func (p *Proxies) proxyFor(ctx context.Context, address string) (string, error) {
	upstream, err := p.route(address)
	if err != nil {
		return "", err
	}
	p.mu.Lock()
	isNew := p.proxies[upstream] == nil
	p.mu.Unlock()
	if isNew { // a proxy would hide why a node cannot be reached, and wait for it without end
		probe, err := (&net.Dialer{Timeout: store.ConnectTimeout}).DialContext(ctx, "tcp", upstream)
		if err != nil {
			return "", err
		}
		_ = probe.Close()
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.proxies[upstream] == nil {
		proxy := toxiproxy.NewProxy(p.server, address, "127.0.0.1:0", upstream)
		if err := proxy.Start(); err != nil {
			return "", err
		}
		p.proxies[upstream] = proxy
		for _, t := range p.toxics {
			err = errors.Join(err, t.addTo(proxy))
		}
	}
	return p.proxies[upstream].Listen, err
}

func (t toxic) addTo(proxy *toxiproxy.Proxy) (err error) {
	if t.only == "" || t.only == proxy.Name {
		_, err = proxy.Toxics.AddToxicJson(strings.NewReader(t.json))
	}
	return err
}

// addToxic begins a fault of connections, to one node's address or with "" to all. Each acts on replies, so that a
// request still takes effect.
func (p *Proxies) addToxic(f config.Fault, only string) (undo func(context.Context) error, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.made++
	// A timeout of 0 drops every byte, and closes the connection when the fault ends.
	name := fmt.Sprint("fault-", p.made)
	kind := map[config.FaultKind]string{
		config.Delay: "latency", config.Reset: "reset_peer", config.LoseReplies: "timeout",
	}[f.Do]
	p.toxics[name] = toxic{
		fmt.Sprintf(`{"name": %q, "type": %q, "stream": "downstream", "attributes": {"latency": %d}}`, name, kind,
			f.By), only,
	}
	for _, proxy := range p.proxies {
		err = errors.Join(err, p.toxics[name].addTo(proxy))
	}
	return func(ctx context.Context) (err error) {
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.toxics, name)
		for _, proxy := range p.proxies {
			if proxy.Toxics.GetToxic(name) != nil {
				err = errors.Join(err, proxy.Toxics.RemoveToxic(ctx, name))
			}
		}
		return err
	}, err
}

// Close ends every proxy, and its connections.
func (p *Proxies) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, proxy := range p.proxies {
		proxy.Stop()
	}
}
