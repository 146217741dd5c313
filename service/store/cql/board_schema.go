package cql

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"grind/service/leaderboard"
	"grind/service/store"
)

//go:embed log.cql
var logFile string

const (
	logColumns = "id, track, player, modifiers, difficulty, instrument, score, stars, accuracy, missed_notes, " +
		"ghost_notes, max_combo, overdrive_count, speed, played_at"
	logValues = " (" + logColumns + ") VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"

	putSubmission  = "INSERT INTO submissions" + logValues
	putPlay        = "INSERT INTO plays" + logValues
	findSubmission = "SELECT " + logColumns + " FROM submissions WHERE id = ?"
	findPlays      = "SELECT " + logColumns + " FROM plays WHERE player = ? LIMIT ?"
)

// boardTable is a table's statements, with the columns that each binds or returns.
type boardTable struct {
	create, put, delete, scan string
	// scanTiers reads several partitions at once. It limits each, and returns the tier first, because the servers
	// promise no order among them.
	scanTiers string

	partition, key, all, returned []leaderboard.Column
	scored                        bool
}

type boardTables [leaderboard.TableCount]boardTable

func newBoardTables() *boardTables {
	var all boardTables
	for table := range leaderboard.TableCount {
		all[table] = newBoardTable(table.Layout())
	}
	return &all
}

func joined(columns []leaderboard.Column, between string, word func(leaderboard.Column) string) string {
	words := make([]string, len(columns))
	for i, column := range columns {
		words[i] = word(column)
	}
	return strings.Join(words, between)
}

func newBoardTable(l leaderboard.Layout) boardTable {
	t := boardTable{
		partition: l.Partition, key: slices.Concat(l.Partition, l.Order),
		all:      slices.Concat(l.Partition, l.Order, l.Values),
		returned: slices.Concat(l.Order, l.Values), scored: leaderboard.Has(l.Order, leaderboard.ScoreField),
	}
	name := func(c leaderboard.Column) string { return c.Name }
	equals := func(c leaderboard.Column) string { return c.Name + " = ?" }
	declared := joined(t.all, "", func(c leaderboard.Column) string {
		return fmt.Sprintf("    %-7s %s,\n", c.Name, [...]string{
			leaderboard.TrackField: "text", leaderboard.ModeField: "text", leaderboard.PlayerField: "text",
			leaderboard.IDField:   "uuid",
			leaderboard.TierField: "bigint", leaderboard.ScoreField: "bigint", leaderboard.ValueField: "bigint",
		}[c.Field])
	})
	key := "(" + joined(l.Partition, ", ", name) + ")"
	clustering := ""
	between := ""
	if t.scored { // every order begins with the score
		key += ", " + joined(l.Order, ", ", name)
		clustering = "CLUSTERING ORDER BY (" +
			strings.Replace(joined(l.Order, " ASC, ", name)+" ASC", "ASC", "DESC", 1) + ")\n  AND "
		between = fmt.Sprintf(" AND %s >= ? AND %[1]s <= ?", l.Order[0].Name)
	}
	t.create = fmt.Sprintf("CREATE TABLE %s (\n%s    PRIMARY KEY (%s)\n) WITH %scomment = '%s';", l.Name, declared, key,
		clustering, l.Comment)
	t.put = fmt.Sprintf("INSERT INTO %s (%s) VALUES (?%s)", l.Name, joined(t.all, ", ", name),
		strings.Repeat(", ?", len(t.all)-1))
	t.delete = fmt.Sprintf("DELETE FROM %s WHERE %s", l.Name, joined(t.key, " AND ", equals))
	from := fmt.Sprintf("%s FROM %s WHERE %s%s", joined(t.returned, ", ", name), l.Name,
		joined(l.Partition, " AND ", equals), between)
	t.scan = "SELECT " + from + " LIMIT ?"
	t.scanTiers = "SELECT tier, " + strings.Replace(from, "tier = ?", "tier IN ?", 1) + " PER PARTITION LIMIT ?"
	return t
}

// boardSchema returns the statements that make some tables, and the log that goes with any.
func boardSchema(tables []leaderboard.Table) (creates []string) {
	for _, table := range tables {
		creates = append(creates, newBoardTable(table.Layout()).create)
	}
	if len(tables) > 0 {
		creates = append(creates, paragraphs(logFile)...)
	}
	return creates
}

func boardQueries(tables []leaderboard.Table) []store.Query {
	if len(tables) == 0 {
		return nil
	}
	writes := []string{putSubmission, putPlay}
	reads := []string{findSubmission, findPlays}
	for _, table := range tables {
		t := newBoardTable(table.Layout())
		writes = append(writes, t.put)
		reads = append(reads, t.scan)
		if table.HasDeletes() {
			writes = append(writes, t.delete)
		}
		if table == leaderboard.Tiers {
			reads = append(reads, t.scanTiers)
		}
	}
	return []store.Query{
		{For: "write", Text: strings.Join(writes, ";\n") + ";"}, {For: "read", Text: strings.Join(reads, ";\n") + ";"},
	}
}
