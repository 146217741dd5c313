package boardsim

import (
	"bytes"
	"cmp"
	"encoding/binary"

	"github.com/google/uuid"

	"grind/sim/traffic"
	"grind/sim/workload"
	"grind/units"
)

// play is what a board needs of a delivery.
type play struct {
	id uuid.UUID
	// at is when it was delivered, and time is when it was played.
	at, time units.Time
	score    int64
	player   int32 // numbered among all the traffic's, even on a worker
	repeat   bool
}

// playOf also returns the number of the play's board. The player is numbered among all the traffic's.
func (w *Workload) playOf(player int, d *traffic.Delivery) (_ play, board int) {
	outcome := w.source.Outcome(player, &d.Event)
	p := play{id: d.ID, at: d.At, time: d.Time, score: outcome.Score, player: int32(player), repeat: d.Repeat}
	return p, outcome.Board
}

// comparePlays is the order in which a board gets its plays. It keeps together those that may race.
func comparePlays(a, b play) int {
	if a.at != b.at {
		return cmp.Compare(a.at, b.at)
	}
	order := cmp.Or(cmp.Compare(a.player, b.player), cmp.Compare(a.time, b.time), bytes.Compare(a.id[:], b.id[:]))
	switch {
	case order != 0 || a.repeat == b.repeat:
		return order
	case a.repeat:
		return 1
	}
	return -1
}

// mayRace reports whether two plays of one board are handled at the same time.
func (w *Workload) mayRace(a, b *play) bool { return w.races() && a.at == b.at && a.player == b.player }

func (w *Workload) races() bool { return w.Scenario.Traffic.Races > 0 }

// racing returns how many of a board's plays, from the first, are handled at the same time.
func (w *Workload) racing(plays []play) int {
	n := 1
	for n < min(len(plays), workload.MaxRacers) && w.mayRace(&plays[0], &plays[n]) {
		n++
	}
	return n
}

// playBytes is the length of an encoded play.
const playBytes = 45

func (p *play) appendTo(b []byte) []byte {
	b = append(b, p.id[:]...)
	b = binary.LittleEndian.AppendUint64(b, uint64(p.at))
	b = binary.LittleEndian.AppendUint64(b, uint64(p.time))
	b = binary.LittleEndian.AppendUint64(b, uint64(p.score))
	b = binary.LittleEndian.AppendUint32(b, uint32(p.player))
	if p.repeat {
		return append(b, 1)
	}
	return append(b, 0)
}

func decodePlay(b []byte) play {
	return play{
		id:     uuid.UUID(b[:16]),
		at:     units.Time(binary.LittleEndian.Uint64(b[16:])),
		time:   units.Time(binary.LittleEndian.Uint64(b[24:])),
		score:  int64(binary.LittleEndian.Uint64(b[32:])),
		player: int32(binary.LittleEndian.Uint32(b[40:])),
		repeat: b[44] == 1,
	}
}
