package postgres

import (
	"slices"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5/pgtype"

	"grind/service/xp"
)

// xpSchema is the tables of XP, with the statements that write a row to each.
type xpSchema struct {
	ledger, rollups, checkpoints, levels, counters *table

	appendGrant, putRollup, putCheckpoint, firstLevel, increment, credit string
}

func newXPSchema() *xpSchema {
	player := column{"player", textType}
	mini := column{"mini", textType}
	totals := []column{{"minis", "text[]"}, {"totals", "bigint[]"}}
	x := &xpSchema{
		ledger: &table{
			name: "ledger", comment: "Every grant, once however often it is delivered",
			key:  []column{player, {"occurred_at", timeType}, {"event_id", idType}},
			rest: []column{mini, {"amount", intType}},
		},
		rollups: overwriting(table{
			name: "rollups", comment: "The sum of a player's grants before the cut",
			key: []column{player}, rest: append([]column{{"cut", timeType}}, totals...),
		}),
		checkpoints: overwriting(table{
			name: "checkpoints", comment: "Rollups, and markers of late grants, whose cut is the grant's time",
			key:  []column{player, {"at", timeType}, {"is_marker", "boolean"}, {"event_id", idType}, {"cut", timeType}},
			rest: totals,
		}),
		levels: overwriting(table{
			name: "levels", comment: "A mini's level, and the way into it",
			key: []column{player, mini}, rest: []column{{"level", intType}, {"xp", intType}, {"percent", "real"}},
		}),
		counters: &table{
			name: "counters", comment: "A mini's running total",
			key: []column{player, mini}, rest: []column{{"xp", intType}}, update: "xp = counters.xp + excluded.xp",
		},
	}
	x.appendGrant = x.ledger.put()
	x.putRollup = x.rollups.put()
	x.putCheckpoint = x.checkpoints.put()
	x.firstLevel = "INSERT INTO levels VALUES ($1, $2, $3, $4, $5) ON CONFLICT (player, mini) DO NOTHING"
	x.increment = x.counters.put()
	// One statement is one transaction, and takes one round trip where BEGIN and COMMIT would make four.
	x.credit = "WITH receipt AS (" + x.appendGrant + " RETURNING player, mini, amount)\n" +
		x.counters.insertFrom("SELECT * FROM receipt")
	return x
}

const (
	selectGrants = "SELECT occurred_at, event_id, mini, amount FROM ledger " +
		"WHERE player = $1 AND occurred_at >= $2 AND occurred_at < $3 ORDER BY occurred_at, event_id"
	selectRollup      = "SELECT cut, minis, totals FROM rollups WHERE player = $1"
	selectCheckpoints = "SELECT at, is_marker, event_id, cut, minis, totals FROM checkpoints " +
		"WHERE player = $1 AND (at, is_marker, event_id, cut) < ($2, $3, $4, $5) " +
		"ORDER BY at DESC, is_marker DESC, event_id DESC, cut DESC LIMIT $6"
	selectLevel  = "SELECT mini, level, xp, percent FROM levels WHERE player = $1 AND mini = $2"
	selectLevels = "SELECT mini, level, xp, percent FROM levels WHERE player = $1 ORDER BY mini"
	swapLevel    = "UPDATE levels SET level = $3, xp = $4, percent = $5 " +
		"WHERE player = $1 AND mini = $2 AND level = $6 AND xp = $7 AND percent = $8"
	selectCounters = "SELECT mini, xp FROM counters WHERE player = $1 ORDER BY mini"
)

// xpRequest is how a request is made, and the tables that it needs.
type xpRequest struct {
	sql    string
	tables []*table
}

func (x *xpSchema) requests() map[xp.Request]xpRequest {
	return map[xp.Request]xpRequest{
		xp.RequestAppendGrant:   {x.appendGrant, []*table{x.ledger}},
		xp.RequestGrants:        {selectGrants, []*table{x.ledger}},
		xp.RequestRollup:        {selectRollup, []*table{x.rollups}},
		xp.RequestPutRollup:     {x.putRollup, []*table{x.rollups}},
		xp.RequestCheckpoints:   {selectCheckpoints, []*table{x.checkpoints}},
		xp.RequestPutCheckpoint: {x.putCheckpoint, []*table{x.checkpoints}},
		xp.RequestLevel:         {selectLevel, []*table{x.levels}},
		xp.RequestLevels:        {selectLevels, []*table{x.levels}},
		xp.RequestSwapLevel:     {x.firstLevel + ";\n" + swapLevel, []*table{x.levels}},
		xp.RequestIncrement:     {x.increment, []*table{x.counters}},
		xp.RequestCounters:      {selectCounters, []*table{x.counters}},
		xp.RequestCredit:        {x.credit, []*table{x.ledger, x.counters}},
	}
}

// xpTables returns those that a design's requests use.
func xpTables(requests xp.Requests) (tables []*table) {
	x := newXPSchema()
	// In a table that is written as grants arrive, each of a player's rows is in another block.
	x.ledger.covers = slices.Contains(requests.All(), xp.RequestGrants)
	for _, request := range requests.All() {
		for _, t := range x.requests()[request].tables {
			if !slices.Contains(tables, t) {
				tables = append(tables, t)
			}
		}
	}
	return tables
}

func (v values) grant(g *xp.Grant) values { return v.time(g.Time).id(g.ID).text(g.Mini).int(g.Amount) }

func (r *row) grant() xp.Grant {
	return xp.Grant{Time: r.time(), ID: r.id(), Mini: r.text(), Amount: r.int()}
}

func (v values) totals(totals xp.Totals) values {
	v = array(v, pgtype.TextOID, totals, func(v values, t xp.Total) values { return v.text(t.Mini) })
	return array(v, pgtype.Int8OID, totals, func(v values, t xp.Total) values { return v.int(t.XP) })
}

func (v values) rollup(rollup xp.Rollup) values { return v.time(rollup.Cut).totals(rollup.Totals) }

func (r *row) rollup() xp.Rollup {
	rollup := xp.Rollup{Cut: r.time()}
	minis := r.array()
	amounts := r.array()
	rollup.Totals = slices.Grow(rollup.Totals, len(minis))
	for len(minis) > 0 {
		rollup.Totals = append(rollup.Totals, xp.Total{Mini: minis.text(), XP: amounts.int()})
	}
	return rollup
}

func (v values) checkpointKey(c xp.Checkpoint) values {
	v = v.time(c.At).bool(c.IsMarker)
	if c.IsMarker {
		return v.id(c.Event).time(c.Names)
	}
	return v.id(uuid.Nil).time(c.Cut)
}

func (v values) checkpoint(c xp.Checkpoint) values { return v.checkpointKey(c).totals(c.Totals) }

func (r *row) checkpoint() xp.Checkpoint {
	c := xp.Checkpoint{At: r.time(), IsMarker: r.bool(), Event: r.id()}
	if c.IsMarker {
		c.Names = r.time()
	} else {
		c.Rollup = r.rollup()
	}
	return c
}

func (v values) progress(l xp.LevelRow) values { return v.int(l.Level).int(l.XP).real(l.Percent) }
func (v values) level(l xp.LevelRow) values    { return v.text(l.Mini).progress(l) }

func (r *row) level() xp.LevelRow {
	return xp.LevelRow{Mini: r.text(), Level: r.int(), XP: r.int(), Percent: r.real()}
}
