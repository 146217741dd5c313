package plan

import (
	"grind/input"
	"grind/units"
)

// Inputs is what a plan assumes.
type Inputs struct {
	Players units.Count `json:"players"`
	Months  units.Count `json:"months"`
	// Entries a player a week, and Reads a player a day. At 0 they are the scenario's.
	Entries float64 `json:"entries_a_player_a_week"`
	Reads   float64 `json:"reads_a_player_a_day"`
	// Peak is the busiest hour's traffic, over the average's.
	Peak        float64     `json:"peak_factor"`
	Replication units.Count `json:"replication"`
	// Headroom is the share of CPU and of disk that stays free.
	Headroom units.Share    `json:"headroom"`
	Outage   units.Duration `json:"outage"`

	NodeCores  float64     `json:"node_cores"`
	NodeMemory units.Bytes `json:"node_memory_bytes"`
	NodeDisk   units.Bytes `json:"node_disk_bytes"`
	NodePrice  float64     `json:"node_price_a_month"`
}

// Defaults lacks only the players.
func Defaults() Inputs {
	return Inputs{
		Months: 12, Peak: 3, Replication: 3, Headroom: 0.4, Outage: units.Hour, NodeCores: 8, NodeMemory: 32e9,
		NodeDisk: 1e12, NodePrice: 500,
	}
}

func (in Inputs) check() error {
	for _, c := range []struct {
		flag               string
		value, least, most float64
		span               string
	}{
		{"players", float64(in.Players), 1, 1e10, "1 to 10B"},
		{"months", float64(in.Months), 1, mostMonths, "1 to 120"},
		{"entries", in.Entries, 0, 1e6, "0 to 1M"},
		{"reads", in.Reads, 0, 1e6, "0 to 1M"},
		{"peak", in.Peak, 1, 1000, "1 to 1,000"},
		{"replication", float64(in.Replication), 1, 7, "1 to 7"},
		{"headroom", float64(in.Headroom), 0, 0.9, "0% to 90%"},
		{"outage", float64(in.Outage), 0, float64(30 * units.Day), "0s to 30d"},
		{"node-cores", in.NodeCores, 0.5, 1024, "0.5 to 1,024"},
		{"node-memory", float64(in.NodeMemory), 1e8, 1e14, "100MB to 100TB"},
		{"node-disk", float64(in.NodeDisk), 1e9, 1e15, "1GB to 1PB"},
		{"node-price", in.NodePrice, 0, 1e9, "0 to 1B"},
	} {
		if within := c.value >= c.least && c.value <= c.most; !within { // as NaN never is
			return input.Errorf("--%s must be from %s", c.flag, c.span)
		}
	}
	return nil
}
