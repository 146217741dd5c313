package xp

import (
	"encoding/binary"
	"math"

	"github.com/google/uuid"

	"grind/units"
)

// jobDebt is what rollup-safe's job has spent on one player beyond its budget. It is nearly always zero.
type jobDebt struct {
	rows           int
	costliestVisit int // in rows, since the debt was last zero
}

// tooHigh lets the debt reach the cost of three visits, so that a few costly repairs do not hold up the cheap ones
// after them.
func (d jobDebt) tooHigh() bool { return d.rows > 3*d.costliestVisit }

// after returns the debt after a visit that spent so many rows, and whose deliveries earned so many.
func (d jobDebt) after(spent, earned int) jobDebt {
	rows := d.rows + spent - earned
	if rows <= 0 {
		return jobDebt{}
	}
	return jobDebt{rows: rows, costliestVisit: max(d.costliestVisit, spent)}
}

// debtPrefix opens the event id of a debt's row. The two numbers fill the rest.
const debtPrefix = "job debt"

// checkpoint stores the debt as a marker that names its own time. That casts doubt on no rollup, so it can
// change no answer, and needs no column of its own in any store.
func (d jobDebt) checkpoint(jobCut units.Time) Checkpoint {
	id := []byte(debtPrefix)
	id = binary.BigEndian.AppendUint32(id, uint32(min(d.rows, math.MaxInt32)))
	id = binary.BigEndian.AppendUint32(id, uint32(min(d.costliestVisit, math.MaxInt32)))
	return Checkpoint{At: jobCut, IsMarker: true, Event: uuid.UUID(id), Names: jobCut}
}

// debtIn returns the debt that a checkpoint holds, if it is such a row. A grant's marker always names an earlier time.
func debtIn(c Checkpoint) (debt jobDebt, found bool) {
	if !c.IsMarker || c.Names != c.At {
		return jobDebt{}, false
	}
	numbers := c.Event[len(debtPrefix):]
	return jobDebt{
		rows: int(binary.BigEndian.Uint32(numbers)), costliestVisit: int(binary.BigEndian.Uint32(numbers[4:])),
	}, true
}
