package sim

import (
	"context"
	"os"
	"slices"

	"grind/scenarios"
	"grind/service/api"
	"grind/service/store"
	"grind/sim/domains"
)

// services has a client for each `grind serve` that a run's variants are on.
type services struct {
	clients map[store.Address]*api.Client
	notes   []string
}

// reachServices asks each service for its design, and fits the scenario's variants to that.
func reachServices(ctx context.Context, s *scenarios.Scenario, prefix string) (services, error) {
	found := services{clients: map[store.Address]*api.Client{}}
	served := domains.Of(s).Served
	for _, v := range slices.Clone(s.Variants) {
		if !v.Store.IsService() || served == nil || found.clients[v.Store] != nil {
			continue
		}
		u, err := v.Store.URL()
		if err != nil {
			return found, err
		}
		client, err := api.Connect(ctx, u, os.Getenv(api.TokenVariable), prefix)
		if err != nil {
			return found, err
		}
		client.Redeliver()
		found.clients[v.Store] = client
		note, err := scenarios.Adopt(s, v.Store, served.Running(client.Info))
		if err != nil {
			return found, err
		}
		if note != "" {
			found.notes = append(found.notes, note)
		}
	}
	return found, scenarios.Resolve(s)
}
