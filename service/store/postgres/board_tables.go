package postgres

import (
	"fmt"
	"slices"
	"strings"

	"grind/service/leaderboard"
)

// boardSchema is the tables of leaderboards, with their statements.
type boardSchema struct {
	tables        map[leaderboard.Table]*boardTable
	submissions   *table
	putSubmission string
}

// boardTable is a leaderboard.Layout as a table.
type boardTable struct {
	*table
	leaderboard.Layout
	// fields is every column, and keyFields those of the key.
	fields, keyFields []leaderboard.Column
	// A scan matches the columns of fixed, is sorted by those of sorted, and returns those and the values.
	fixed, sorted, returned []leaderboard.Column
	hasTiers                bool

	putRow, deleteRow, firstPage, nextPage string
}

func newBoardSchema() *boardSchema {
	b := &boardSchema{tables: map[leaderboard.Table]*boardTable{leaderboard.Ranked: newRankedTable()}}
	for t := range leaderboard.TableCount {
		b.tables[t] = newBoardTable(t.Layout())
	}
	b.submissions = submissionsTable()
	b.putSubmission = b.submissions.put()
	return b
}

// boardTablesOf returns a design's tables, with the log.
func boardTablesOf(wanted leaderboard.Schema) (tables []*table) {
	if len(wanted) == 0 {
		return nil
	}
	b := newBoardSchema()
	for _, t := range wanted {
		tables = append(tables, b.tables[t].table)
	}
	return append(tables, b.submissions)
}

func newBoardTable(l leaderboard.Layout) *boardTable {
	t := &boardTable{Layout: l, keyFields: slices.Concat(l.Partition, l.Order)}
	t.fields = slices.Concat(t.keyFields, l.Values)
	t.table = overwriting(table{
		name: l.Name, comment: l.Comment, key: columnsOf(t.keyFields), rest: columnsOf(l.Values),
		keyOrder: ordering(t.keyFields),
	})
	// The tier is the last column of a partition, and a scan may take in several.
	t.hasTiers = leaderboard.Has(l.Partition, leaderboard.TierField)
	fixed := len(l.Partition)
	if t.hasTiers {
		fixed--
	}
	t.fixed = t.keyFields[:fixed]
	t.sorted = t.keyFields[fixed:]
	t.returned = t.fields[fixed:]

	t.putRow = t.put()
	t.deleteRow = "DELETE FROM " + t.name + " WHERE " + matching(t.key)
	t.firstPage = t.scan(false)
	t.nextPage = t.scan(true)
	return t
}

// scan returns a statement whose arguments are the fixed columns, any tiers, any range of scores, the limit and, if it
// resumes, the sorted columns of the last row seen.
func (t *boardTable) scan(resumes bool) string {
	arguments := len(t.fixed)
	next := func() string {
		arguments++
		return fmt.Sprint("$", arguments)
	}
	sql := "SELECT " + namesOf(columnsOf(t.returned)) + " FROM " + t.name + " WHERE " + matching(columnsOf(t.fixed))
	if len(t.Order) == 0 {
		return sql + " LIMIT " + next()
	}
	if t.hasTiers {
		sql += " AND tier = ANY (" + next() + ")"
	}
	sql += " AND " + t.Order[0].Name + " BETWEEN " + next() + " AND " + next()
	limit := next()
	if resumes {
		// Rows are compared in one direction, so a column that falls changes sides.
		var lower, higher []string
		for _, c := range t.sorted {
			before, after := next(), c.Name
			if falls(c) {
				before, after = after, before
			}
			lower = append(lower, before)
			higher = append(higher, after)
		}
		sql += " AND (" + strings.Join(lower, ", ") + ") < (" + strings.Join(higher, ", ") + ")"
	}
	return sql + " ORDER BY " + ordering(t.sorted) + " LIMIT " + limit
}

func falls(c leaderboard.Column) bool {
	return c.Field == leaderboard.ScoreField || c.Field == leaderboard.TierField
}

// ordering is the columns of an index, or a sort that it can serve.
func ordering(fields []leaderboard.Column) string {
	terms := make([]string, len(fields))
	for i, c := range fields {
		terms[i] = c.Name
		if falls(c) {
			terms[i] += " DESC"
		}
	}
	return strings.Join(terms, ", ")
}

func columnsOf(fields []leaderboard.Column) (columns []column) {
	for _, c := range fields {
		kind := intType
		switch c.Field {
		case leaderboard.TrackField, leaderboard.ModeField, leaderboard.PlayerField:
			kind = textType
		case leaderboard.IDField:
			kind = idType
		case leaderboard.TierField, leaderboard.ScoreField, leaderboard.ValueField:
		}
		columns = append(columns, column{c.Name, kind})
	}
	return columns
}

func (v values) fields(of *leaderboard.Row, columns []leaderboard.Column) values {
	for _, c := range columns {
		switch c.Field {
		case leaderboard.TrackField:
			v = v.text(of.Track)
		case leaderboard.ModeField:
			v = v.text(of.Mode)
		case leaderboard.PlayerField:
			v = v.text(of.Player)
		case leaderboard.TierField:
			v = v.int(of.Tier)
		case leaderboard.ScoreField:
			v = v.int(of.Score)
		case leaderboard.ValueField:
			v = v.int(of.Value)
		case leaderboard.IDField:
			v = v.id(of.ID)
		}
	}
	return v
}

func (r *row) fields(into *leaderboard.Row, columns []leaderboard.Column) {
	for _, c := range columns {
		switch c.Field {
		case leaderboard.TrackField:
			into.Track = r.text()
		case leaderboard.ModeField:
			into.Mode = r.text()
		case leaderboard.PlayerField:
			into.Player = r.text()
		case leaderboard.TierField:
			into.Tier = r.int()
		case leaderboard.ScoreField:
			into.Score = r.int()
		case leaderboard.ValueField:
			into.Value = r.int()
		case leaderboard.IDField:
			into.ID = r.id()
		}
	}
}
