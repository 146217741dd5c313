package plan

import (
	"fmt"
	"slices"
	"strings"

	"grind/service/store"
	"grind/service/store/drivers"
)

// Formulas is the model in words. It must say what model.at does.
func Formulas() [][2]string {
	sharded := drivers.Titles(hasShards, "and")
	return slices.Concat([][2]string{
		{"writes a second", "players × entries a week × deliveries an entry ÷ 604,800"},
		{"reads a second", "players × reads a day ÷ 86,400"},
		{"activity", "the plan's entries a player ÷ the run's, while its players were playing. " +
			"It scales whatever grows with age, and a rollup's rows, but no other figure that is flat."},
		{"weeks since", "the plan's weeks, less those that the run's players had played. " +
			"Players who joined late or left have played fewer than the run's."},
		{"rows a read", "(the run's + their growth × weeks since) × activity. On leaderboards, " +
			"also × the plan's players ÷ the run's."},
		{"largest partition", "likewise, from the run's largest"},
		{"CPU a read", "the run's × (rows a read + its round trips × k) ÷ the same in the run. k is assumed: " +
			byStore(func(s *store.Sizing) float64 { return s.RowsPerRoundTrip }) + "."},
		{"CPU a write", "likewise, by the rows that it reads"},
		{
			"your own designs",
			"in those two, and in the CPU of a job visit, rows are those that the store examined, where it says",
		},
		{"job visits", "the run's × activity if that is above 1; at most 1, and at most the entries in a period"},
		{"live cores", "reads × CPU a read × copies asked + writes × CPU a write × replication. On " +
			sharded + ", the primary's alone."},
		{"cores at the peak", "peak factor × live cores + players × job visits × CPU a visit ÷ period"},
		{"data", "players × (disk a player + its growth × weeks since) × activity"},
		{"disk", "data × replication × room to compact (" +
			byStore(func(s *store.Sizing) float64 { return s.DiskFactor }) + ")"},
		{"usable cores", "node cores × the less of (1 − headroom) and the CPU in use at the limit"},
	}, serverFormulas(), [][2]string{
		{"cost", "servers × node price"},
		{"the job takes", "players × job visits × CPU a visit ÷ (usable cores of all nodes − live cores)"},
		{"a backlog drains in", "outage × peak factor × writes × CPU a write × replication ÷ (all cores − cores at " +
			"the peak). On " + sharded + ", the primaries' alone."},
		{"the measured server holds", "its highest rate × CPU an operation then ÷ CPU an operation that month"},
		{"ranges", "CPU × 0.75 to 1.5 if measured, 0.5 to 1.5 from a limit, 0.1 to 1.5 from times; " +
			"disk × 0.9 to 1.1, or 0.5 to 3 if assumed. They are judgement, not statistics."},
	})
}

func hasShards(d store.Driver) bool { return d.CanBeSized() && d.Sizing.Sharding != nil }

// byStore gives one of the model's constants for each kind of store, as in "50 on CQL, 400 on MongoDB".
func byStore(constant func(*store.Sizing) float64) string {
	var values []string
	for _, d := range drivers.Where(store.Driver.CanBeSized) {
		values = append(values, fmt.Sprintf("%g on %s", constant(d.Sizing), d.ProtocolTitle))
	}
	return strings.Join(slices.Compact(values), ", ")
}

// serverFormulas says how each kind of store's servers are counted.
func serverFormulas() (formulas [][2]string) {
	for _, d := range drivers.Where(store.Driver.CanBeSized) {
		formula := "the most of: replication; cores at the peak ÷ usable cores; disk ÷ (node disk × (1 − headroom))"
		if sharding := d.Sizing.Sharding; sharding != nil {
			formula = fmt.Sprintf("shards as above, for one copy. One shard is replication servers. "+
				"More are that many each, with %d config servers and %d routers.",
				sharding.ConfigServers, sharding.Routers)
		}
		formulas = append(formulas, [2]string{"servers, " + d.ProtocolTitle, formula})
	}
	return slices.Compact(formulas)
}

// ShardedServers is how many servers so many shards need, in the most demanding of the stores that have shards.
func ShardedServers(shards int64, in Inputs) (servers int64) {
	for _, d := range drivers.Where(hasShards) {
		servers = max(servers, d.Sizing.Sharding.Servers(shards, int64(in.Replication)))
	}
	return servers
}
