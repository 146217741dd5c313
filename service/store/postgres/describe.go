package postgres

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"grind/service/leaderboard"
	"grind/service/profile"
	"grind/service/store"
	"grind/service/xp"
)

// reportedSettings lists the server's settings that bear on a timing.
func reportedSettings() []string {
	return []string{
		"fsync", "synchronous_commit", "synchronous_standby_names", "full_page_writes", "shared_buffers",
		"max_wal_size", "autovacuum", "enable_seqscan",
	}
}

// Describe says how the server holds a variant.
func (s *Server) Describe(variant int) store.Description {
	in := s.schemas[variant]
	durability, freshness := durabilityOf(s.settings)
	settings := map[string]string{
		"connections": fmt.Sprint(s.pool.size),
		"tls":         fmt.Sprint(s.hasTLS),
		"retries":     "none",
		"driver":      "pgx " + store.ModuleVersion(driverModule),
	}
	maps.Copy(settings, s.settings)
	maps.DeleteFunc(settings, func(_, value string) bool { return value == "" })
	requests := s.xp.requests()
	return store.Description{
		Version: s.version, Settings: settings, Freshness: freshness, Durability: durability, Schema: in.definition(),
		Queries: slices.Concat(
			in.requests.Queries(func(request xp.Request) string { return requests[request].sql }),
			s.boards.queries(in.boards), profileQueries(in.profiles),
		),
	}
}

// durabilityOf says what an acknowledged write survives. Reads go to the primary, so only a lost write makes one old.
func durabilityOf(settings map[string]string) (string, store.Freshness) {
	switch commit := settings["synchronous_commit"]; {
	case commit == "off":
		return "A write is acknowledged before its WAL is written (synchronous_commit is off). " +
			"A crash loses the latest.", store.FreshWithoutFaults
	case settings["fsync"] == "off":
		return "A write is acknowledged before its WAL is synced (fsync is off). " +
			"A power cut can lose or corrupt any.", store.AlwaysFresh
	case settings["synchronous_standby_names"] != "" && commit != "local":
		return "A write is acknowledged once its WAL is synced to the primary's disk and has reached a standby. " +
			"A crash loses none.", store.AlwaysFresh
	}
	return "A write is acknowledged once its WAL is synced to the primary's disk. A crash loses none.",
		store.AlwaysFresh
}

func writesAndReads(writes, reads []string) []store.Query {
	return []store.Query{
		{For: "write", Text: strings.Join(writes, ";\n")}, {For: "read", Text: strings.Join(reads, ";\n")},
	}
}

func (b *boardSchema) queries(tables leaderboard.Schema) []store.Query {
	if len(tables) == 0 {
		return nil
	}
	writes := []string{b.putSubmission}
	var reads []string
	for _, table := range tables {
		t := b.tables[table]
		writes = append(writes, t.putRow)
		if table.HasDeletes() {
			writes = append(writes, t.deleteRow)
		}
		if table == leaderboard.Ranked {
			reads = append(reads, selectRange, selectNeighbours)
		} else {
			reads = append(reads, t.firstPage)
		}
	}
	return writesAndReads(writes, append(reads, selectPlays, selectSubmission))
}

func profileQueries(layout profile.Layout) []store.Query {
	if layout == "" {
		return nil
	}
	p := newProfileSchema()
	list := p.lists[profile.Encounters]
	if layout == profile.Nested {
		return writesAndReads([]string{p.increment, list.push}, []string{selectProfile, list.selectDocument})
	}
	return writesAndReads([]string{p.increment, list.insert}, []string{selectProfile, list.selectRecords})
}
