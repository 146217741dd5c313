package docker

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/moby/moby/api/types/container"
	"github.com/moby/moby/client"
)

// CPUSeconds is the processor time that all the nodes have used.
// It stays 0 under an engine that keeps no account of it.
func (c *Cluster) CPUSeconds(ctx context.Context) (seconds float64, _ error) {
	for _, n := range c.nodes {
		answer, err := c.provider.Client().ContainerStats(ctx, n.ID, client.ContainerStatsOptions{})
		if err != nil {
			return 0, err
		}
		var stats container.StatsResponse
		if err := errors.Join(json.NewDecoder(answer.Body).Decode(&stats), answer.Body.Close()); err != nil {
			return 0, err
		}
		seconds += float64(stats.CPUStats.CPUUsage.TotalUsage) / 1e9
	}
	return seconds, nil
}
