package sim

import (
	"context"
	"fmt"

	"grind/reports/result"
	"grind/scenarios"
	"grind/service/api"
	"grind/service/store"
	"grind/service/store/web"
	"grind/sim/workload"
)

// serviceConnection is to a `grind serve`. Its client is connected before the run is planned, since the service's
// design decides the variants. A command that sends the service nothing has no client.
type serviceConnection struct {
	backend *backend
	client  *api.Client
}

func (c *serviceConnection) open(context.Context, func(string)) error {
	if c.client != nil && c.backend.proxies != nil {
		c.client.DialThrough(c.backend.proxies)
	}
	return nil
}

func (c *serviceConnection) handle() workload.Backend { return workload.Backend{Service: c.client} }

func (c *serviceConnection) describe(int, scenarios.Variant) *result.Database {
	info := c.client.Info
	described := &result.Database{
		Version: fmt.Sprintf("grind serve %s, over %s", info.Version, info.Store), Settings: webSettings(),
	}
	described.Settings["simulation"] = fmt.Sprint(info.Simulation)
	return described
}

func (c *serviceConnection) close() error {
	if c.client == nil {
		return nil
	}
	return c.client.Close()
}

// webConnection is to a service of the user's own.
type webConnection struct {
	backend *backend
	host    *web.Host
}

func (c *webConnection) open(context.Context, func(string)) error {
	u, err := c.backend.address.URL()
	if err != nil {
		return err
	}
	c.host = web.NewHost(u)
	if c.backend.proxies != nil {
		c.host.DialThrough(c.backend.proxies)
	}
	return nil
}

func (c *webConnection) handle() workload.Backend { return workload.Backend{Web: c.host} }

func (c *webConnection) describe(int, scenarios.Variant) *result.Database {
	return &result.Database{Version: c.host.Base, Settings: webSettings()}
}

func (c *webConnection) close() error {
	if c.host == nil {
		return nil
	}
	return c.host.Close()
}

func webSettings() map[string]string {
	return map[string]string{
		"client": "fasthttp " + store.ModuleVersion("github.com/valyala/fasthttp"), "retries": "none",
	}
}
