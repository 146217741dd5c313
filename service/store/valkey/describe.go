package valkey

import (
	"context"
	"fmt"
	"slices"

	driver "github.com/valkey-io/valkey-go"

	"grind/service/leaderboard"
	"grind/service/store"
)

// sampledMembers is how many of a large key's members the server sizes. It scales that up to all of them.
const sampledMembers = "200"

// Describe says how the server holds a variant.
func (s *Server) Describe(variant int) store.Description {
	described := store.Description{
		Version: s.title + " " + s.release, Durability: durability(s.persistence),
		Settings: map[string]string{
			"persistence": s.persistence, "replicas": fmt.Sprint(s.replicas), "maxmemory_policy": s.evictionPolicy,
			"tls":         fmt.Sprint(s.options.TLSConfig != nil),
			"connections": "1, pipelined", "retries": "none", "client_side_cache": "off",
			"driver": "valkey-go " + store.ModuleVersion(driverModule),
		},
	}
	if s.replicas > 0 {
		described.Durability += " It does not wait for the replicas."
	}
	if slices.Contains(store.SchemaOf[leaderboard.Schema](s.spaces[variant].Variant), leaderboard.Ranked) {
		described.Schema = boardKeys
		described.Queries = boardQueries()
	}
	return described
}

// Footprints adds up what the server says that each of a variant's keys takes in memory. The server's own total would
// include other variants' keys, and other people's.
func (s *Server) Footprints(ctx context.Context) ([]store.Footprint, error) {
	footprints := make([]store.Footprint, len(s.spaces))
	for i, space := range s.spaces {
		footprints[i].Flushed = true // nothing is waiting to be
		bytes, err := space.memoryUsed(ctx)
		if isAnswer(err) { // this user may not ask
			continue
		} else if err != nil {
			return nil, fmt.Errorf("sizing the keys that begin with %s: %w", space.prefix, err)
		}
		footprints[i].MemoryBytes = &bytes
	}
	return footprints, nil
}

func (k *keySpace) memoryUsed(ctx context.Context) (total int64, _ error) {
	err := k.eachPage(ctx, func(keys []string) error {
		questions := make([]driver.Completed, len(keys))
		for i, key := range keys {
			questions[i] = k.command("MEMORY", "USAGE", key, "SAMPLES", sampledMembers)
		}
		for some := range slices.Chunk(questions, commandsInPipeline) {
			for _, reply := range k.client.DoMulti(ctx, some...) {
				bytes, err := reply.AsInt64()
				if err != nil && !driver.IsValkeyNil(err) {
					return err
				}
				total += bytes
			}
		}
		return nil
	})
	return total, err
}
