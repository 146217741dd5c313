package cql

import (
	"cmp"
	_ "embed"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"grind/service/custom"
	"grind/service/leaderboard"
	"grind/service/store"
	"grind/service/xp"
)

var (
	//go:embed schema.cql
	schemaFile string
	//go:embed queries.cql
	queriesFile string

	tableName = regexp.MustCompile(`(?:FROM|INTO|UPDATE|TABLE) (\w+)`)
)

func paragraphs(file string) []string {
	return strings.Split(strings.TrimSpace(strings.ReplaceAll(file, "\r\n", "\n")), "\n\n")
}

func tableOf(statement string) string { return tableName.FindStringSubmatch(statement)[1] }

// statements holds the lines of queries.cql, by the request that they serve.
type statements map[xp.Request][]string

func readStatements() statements {
	all := statements{}
	for _, paragraph := range paragraphs(queriesFile) {
		lines := strings.Split(strings.ReplaceAll(paragraph, ";", ""), "\n")
		all[xp.Request(strings.TrimPrefix(lines[0], "-- "))] = lines[1:]
	}
	return all
}

// tables returns the tables that a variant's requests use.
func (s statements) tables(v variantSpec) (tables []string) {
	for _, request := range v.Requests.All() {
		tables = append(tables, tableOf(s[request][0]))
	}
	for _, create := range boardSchema(v.Tables) {
		tables = append(tables, tableOf(create))
	}
	slices.Sort(tables)
	return slices.Compact(tables)
}

// createKeyspace keeps every copy in the one datacenter that grind talks to, unless it started others.
func (s *Server) createKeyspace(v variantSpec) string {
	text := "CREATE KEYSPACE " + v.Namespace + " WITH replication = {'class': 'NetworkTopologyStrategy'"
	for _, name := range slices.Compact(
		slices.Sorted(slices.Values(append([]string{s.datacenter}, s.datacenters...))),
	) {
		text += fmt.Sprintf(", '%s': %d", strings.ReplaceAll(name, "'", "''"), v.Replication)
	}
	text += "}"
	if s.avoidsTablets { // under which older releases have neither counters nor compare-and-set
		text += " AND tablets = {'enabled': false}"
	}
	return text + ";"
}

func (s *Server) createTables(v variantSpec) (creates []string) {
	var options string
	if v.Compaction != "" {
		options += "\n  AND compaction = " + map[string]string{
			"size_tiered": "{'class': 'SizeTieredCompactionStrategy'}",
			"leveled":     "{'class': 'LeveledCompactionStrategy'}",
			"time_window": "{'class': 'TimeWindowCompactionStrategy', 'compaction_window_unit': 'DAYS', " +
				"'compaction_window_size': 7}",
			"unified":     "{'class': 'UnifiedCompactionStrategy'}",
			"incremental": "{'class': 'IncrementalCompactionStrategy'}",
		}[v.Compaction]
	}
	if v.Compression != "" {
		options += "\n  AND compression = " + s.compression(v.Compression)
	}
	used := s.statements.tables(v)
	for _, create := range append(paragraphs(schemaFile), boardSchema(v.Tables)...) {
		if slices.Contains(used, tableOf(create)) {
			creates = append(creates, strings.TrimSuffix(create, ";")+options+";")
		}
	}
	return creates
}

func (s *Server) compression(name string) string {
	class := map[string]string{
		"lz4": "LZ4Compressor", "snappy": "SnappyCompressor", "zstd": "ZstdCompressor", "deflate": "DeflateCompressor",
	}[name]
	switch {
	case s.isScylla:
		return "{'sstable_compression': '" + class + "'}"
	case class == "":
		return "{'enabled': false}"
	}
	return "{'class': '" + class + "'}"
}

// Describe says how a variant is held and asked for.
func (s *Server) Describe(variant int) store.Description {
	k := s.keyspaces[variant]
	return store.Description{
		Version:   s.version,
		Freshness: freshness(k.Consistency, int(k.Replication), len(s.datacenters)),
		Schema:    s.createKeyspace(k.variantSpec) + "\n\n" + strings.Join(s.createTables(k.variantSpec), "\n\n"),
		Queries: append(k.Requests.Queries(func(request xp.Request) string {
			return strings.Join(s.statements[request], ";\n") + ";"
		}), boardQueries(k.Tables)...),
		Settings: map[string]string{
			"nodes": fmt.Sprint(len(s.hosts)), "datacenter": s.datacenter, "replication": k.Replication.String(),
			"consistency": k.Consistency, "serial_consistency": serialConsistency.String(),
			"compaction":  cmp.Or(k.Compaction, "the server's default"),
			"compression": cmp.Or(k.Compression, "the server's default"),
			"driver":      "gocql " + store.ModuleVersion(driverModule),
			"protocol":    fmt.Sprint(k.ttl.protocol()), "routing": "token-aware, not shard-aware",
			"tls":                  fmt.Sprint(s.config.SslOpts != nil),
			"connections_per_node": fmt.Sprint(s.config.NumConns), "write_coalescing": "without waiting",
			"retries":                    "none",
			"page_rows":                  fmt.Sprint(s.config.PageSize),
			"first_checkpoint_page_rows": fmt.Sprint(store.FirstCheckpointPage),
		},
	}
}

// freshness goes by whether the copies that answer a read must include one that acknowledged a write. Both are made at
// the same consistency. Each datacenter has so many copies.
func freshness(consistency string, copies, datacenters int) store.Freshness {
	all := copies * max(datacenters, 1)
	among := all
	if strings.HasPrefix(consistency, "LOCAL_") {
		among = copies
	}
	if asked := int(readers(map[string]string{"consistency": consistency}, float64(among))); 2*asked > all {
		return store.AlwaysFresh
	}
	return store.MayLag
}

// variantSpec is a variant with its schemas taken out by domain. The schema of a domain that it lacks is empty.
type variantSpec struct {
	store.Variant
	Requests xp.Requests
	Tables   leaderboard.Schema
	Own      *custom.Design
}

func specOf(v store.Variant) variantSpec {
	return variantSpec{
		Variant:  v,
		Requests: store.SchemaOf[xp.Requests](v),
		Tables:   store.SchemaOf[leaderboard.Schema](v),
		Own:      store.SchemaOf[*custom.Design](v),
	}
}
