package mongo

import (
	"github.com/google/uuid"
	"go.mongodb.org/mongo-driver/v2/bson"

	"grind/service/xp"
	"grind/units"
)

// The collections of schema.json. Each document is its key, which the unique index covers, and its value.
const (
	ledger      = "ledger"
	rollups     = "rollups"
	checkpoints = "checkpoints"
	levels      = "levels"
	counters    = "counters"
)

type document[Key, Value any] struct {
	Key   Key   `bson:",inline"`
	Value Value `bson:",inline"`
}

type playerKey struct {
	Player string `bson:"player"`
}

type miniKey struct {
	Player string `bson:"player"`
	Mini   string `bson:"mini"`
}

type grantKey struct {
	Player string        `bson:"player"`
	Time   bson.DateTime `bson:"occurred_at"`
	ID     bson.Binary   `bson:"event_id"`
}

type grantValue struct {
	Mini   string `bson:"mini"`
	Amount int64  `bson:"amount"`
}

type checkpointKey struct {
	Player   string        `bson:"player"`
	At       bson.DateTime `bson:"at"`
	IsMarker bool          `bson:"is_marker"`
	Event    bson.Binary   `bson:"event_id"`
	Cut      bson.DateTime `bson:"cut"`
}

// totalsValue is a list, because a mini's name may hold a dot or a dollar sign, which a field's may not safely.
type totalsValue struct {
	Totals xp.Totals `bson:"totals"`
}

type rollupValue struct {
	Cut    bson.DateTime `bson:"cut"`
	Totals xp.Totals     `bson:"totals"`
}

type levelValue struct {
	Level   int64   `bson:"level"`
	XP      int64   `bson:"xp"`
	Percent float32 `bson:"percent"`
}

type counterValue struct {
	XP int64 `bson:"xp"`
}

type (
	grantDocument      = document[grantKey, grantValue]
	rollupDocument     = document[playerKey, rollupValue]
	checkpointDocument = document[checkpointKey, totalsValue]
	levelDocument      = document[miniKey, levelValue]
	counterDocument    = document[miniKey, counterValue]
)

func binaryOf(id uuid.UUID) bson.Binary {
	return bson.Binary{Subtype: bson.TypeBinaryUUID, Data: id[:]}
}

func idOf(b bson.Binary) (id uuid.UUID) {
	copy(id[:], b.Data)
	return id
}

func fromGrant(player string, g xp.Grant) grantDocument {
	return grantDocument{grantKey{player, bson.DateTime(g.Time), binaryOf(g.ID)}, grantValue{g.Mini, g.Amount}}
}

func toGrant(d grantDocument) xp.Grant {
	return xp.Grant{ID: idOf(d.Key.ID), Mini: d.Value.Mini, Amount: d.Value.Amount, Time: units.Time(d.Key.Time)}
}

func fromRollup(player string, r xp.Rollup) rollupDocument {
	return rollupDocument{playerKey{player}, rollupValue{bson.DateTime(r.Cut), r.Totals}}
}

func fromCheckpoint(player string, c xp.Checkpoint) checkpointDocument {
	if c.IsMarker {
		c.Cut = c.Names
	}
	return checkpointDocument{
		checkpointKey{player, bson.DateTime(c.At), c.IsMarker, binaryOf(c.Event), bson.DateTime(c.Cut)},
		totalsValue{c.Totals},
	}
}

func toCheckpoint(d checkpointDocument) xp.Checkpoint {
	at, cut := units.Time(d.Key.At), units.Time(d.Key.Cut)
	if d.Key.IsMarker {
		return xp.Checkpoint{At: at, IsMarker: true, Event: idOf(d.Key.Event), Names: cut}
	}
	return xp.Checkpoint{At: at, Rollup: xp.Rollup{Cut: cut, Totals: d.Value.Totals}}
}

func fromLevel(player string, row xp.LevelRow) levelDocument {
	return levelDocument{miniKey{player, row.Mini}, levelValue{row.Level, row.XP, row.Percent}}
}

func toLevel(d levelDocument) xp.LevelRow {
	return xp.LevelRow{Mini: d.Key.Mini, Level: d.Value.Level, XP: d.Value.XP, Percent: d.Value.Percent}
}
