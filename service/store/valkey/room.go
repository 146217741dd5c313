package valkey

import (
	"context"
	"sync/atomic"

	"github.com/dustin/go-humanize"

	"grind/input"
)

const (
	// fullestShare of its maxmemory is as far as grind fills a server.
	fullestShare = 0.8
	// looksAtRoom is how many times the server is asked while a run fills all its memory.
	looksAtRoom = 200
	// keyOverhead is the most that a key or a member is taken to need, besides its own bytes.
	keyOverhead = 200
)

// room keeps a run from filling a server. At its maxmemory a server evicts keys, which may be anyone's, or else refuses
// everyone's writes.
type room struct {
	limit int64 // the server's maxmemory; 0 for none
	// credit is how many more bytes may be written before the server is asked again.
	credit atomic.Int64
}

// isMuch reports whether so many bytes are more than should be on their way unseen.
func (r *room) isMuch(bytes int64) bool { return r.limit > 0 && bytes > r.limit/looksAtRoom }

// makeRoom comes before each write of so many bytes, and fails if the server is too full for it.
func (s *Server) makeRoom(ctx context.Context, bytes int) error {
	needed := int64(bytes) + keyOverhead
	if s.room.limit == 0 || s.room.credit.Add(-needed) >= 0 {
		return nil
	}
	about, err := s.info(ctx, "memory")
	if err != nil {
		return err
	}
	if used := about.number("used_memory"); float64(used+needed) > fullestShare*float64(s.room.limit) {
		return input.Errorf("%s uses %s of its maxmemory of %s, and grind stops at %.0f%% so that no key is evicted "+
			"and no other write refused: play fewer players, weeks or variants, or give it more memory",
			s.title, humanize.Bytes(uint64(used)), humanize.Bytes(uint64(s.room.limit)), 100*fullestShare)
	}
	s.room.credit.Store(s.room.limit / looksAtRoom)
	return nil
}
