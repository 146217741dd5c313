package embedded

import (
	"encoding/binary"
	"io"
	"math"

	"github.com/cockroachdb/pebble/v2"
	"github.com/google/uuid"

	"grind/service/xp"
	"grind/units"
)

// Every XP key begins with the player's name and a NUL, so that keys sort as names do. What follows:
//
//	ledger tree   time, event id                        mini, amount
//	state tree    'c', at, 0, cut                       totals
//	              'c', at, 1, event id                  the time that the marker names
//	              'l', mini                             level, XP, percent
//	              'n', mini                             counter
//	              'r'                                   cut, totals
//
// Pebble checksums every block, so the decoders trust their input.
const (
	checkpointRow = 'c'
	levelRow      = 'l'
	counterRow    = 'n'
	rollupRow     = 'r'

	timeSize = 8
	idSize   = len(uuid.UUID{})
)

func appendStateKey(b []byte, player string, row byte, mini string) []byte {
	return append(append(appendName(b, player), row), mini...)
}

// sortable maps times to unsigned numbers in the same order.
func sortable(t units.Time) uint64 { return uint64(t) ^ 1<<63 }

func appendTime(b []byte, t units.Time) []byte { return binary.BigEndian.AppendUint64(b, sortable(t)) }

func decodeTime(b []byte) units.Time { return units.Time(binary.BigEndian.Uint64(b) ^ 1<<63) }

func appendGrantKey(b []byte, player string, grant *xp.Grant) []byte {
	return append(appendTime(appendName(b, player), grant.Time), grant.ID[:]...)
}

func grantTime(key []byte) units.Time { return decodeTime(key[len(key)-idSize-timeSize:]) }

func decodeGrant(grant *xp.Grant, key, value []byte, minis names) {
	grant.Time = grantTime(key)
	grant.ID = uuid.UUID(key[len(key)-idSize:])
	grant.Mini, grant.Amount, _ = decodeTotal(value, minis)
}

func appendTotal(b []byte, mini string, amount int64) []byte {
	return binary.AppendVarint(appendText(b, mini), amount)
}

func decodeTotal(b []byte, minis names) (mini string, amount int64, rest []byte) {
	length, start := binary.Uvarint(b)
	end := start + int(length)
	amount, size := binary.Varint(b[end:])
	return minis.intern(b[start:end]), amount, b[end+size:]
}

func appendTotals(b []byte, totals xp.Totals) []byte {
	for _, total := range totals {
		b = appendTotal(b, total.Mini, total.XP)
	}
	return b
}

func decodeTotals(b []byte, minis names) xp.Totals {
	totals := make(xp.Totals, 0, len(b)/8)
	for len(b) > 0 {
		var total xp.Total
		total.Mini, total.XP, b = decodeTotal(b, minis)
		totals = append(totals, total)
	}
	return totals
}

func appendRollup(b []byte, rollup xp.Rollup) []byte {
	return appendTotals(appendTime(b, rollup.Cut), rollup.Totals)
}

func decodeRollup(b []byte, minis names) xp.Rollup {
	return xp.Rollup{Cut: decodeTime(b), Totals: decodeTotals(b[timeSize:], minis)}
}

func appendCheckpoint(key, value []byte, player string, c xp.Checkpoint) ([]byte, []byte) {
	key = appendTime(appendStateKey(key, player, checkpointRow, ""), c.At)
	if c.IsMarker {
		return append(append(key, 1), c.Event[:]...), appendTime(value, c.Names)
	}
	return appendTime(append(key, 0), c.Cut), appendTotals(value, c.Totals)
}

// decodeCheckpoint takes the part of the key that follows 'c'.
func decodeCheckpoint(key, value []byte, minis names) xp.Checkpoint {
	at := decodeTime(key)
	isMarker := key[timeSize] == 1
	rest := key[timeSize+1:]
	if isMarker {
		return xp.Checkpoint{At: at, IsMarker: true, Event: uuid.UUID(rest), Names: decodeTime(value)}
	}
	return xp.Checkpoint{At: at, Rollup: xp.Rollup{Cut: decodeTime(rest), Totals: decodeTotals(value, minis)}}
}

func appendLevel(b []byte, row xp.LevelRow) []byte {
	b = binary.BigEndian.AppendUint32(b, math.Float32bits(row.Percent))
	return binary.AppendVarint(binary.AppendVarint(b, row.Level), row.XP)
}

func decodeLevel(mini string, b []byte) xp.LevelRow {
	level, size := binary.Varint(b[4:])
	into, _ := binary.Varint(b[4+size:])
	return xp.LevelRow{Mini: mini, Level: level, XP: into, Percent: math.Float32frombits(binary.BigEndian.Uint32(b))}
}

// names shares one string among all the rows that name a mini.
type names map[string]string

func (n names) intern(name []byte) string {
	shared, known := n[string(name)]
	if !known {
		shared = string(name)
		n[shared] = shared
	}
	return shared
}

// sum is the merge operator behind counters.
type sum int64

func newSum(_, value []byte) (pebble.ValueMerger, error) {
	s := new(sum)
	return s, s.MergeNewer(value)
}

func (s *sum) MergeNewer(value []byte) error {
	amount, _ := binary.Varint(value)
	*s += sum(amount)
	return nil
}

func (s *sum) MergeOlder(value []byte) error { return s.MergeNewer(value) }

func (s *sum) Finish(bool) ([]byte, io.Closer, error) {
	return binary.AppendVarint(nil, int64(*s)), nil, nil
}
