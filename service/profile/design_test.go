package profile_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"testing"

	"github.com/google/uuid"

	"grind/service/meter"
	"grind/service/profile"
	"grind/service/store/memory"
)

func numbered(n int) uuid.UUID { return uuid.UUID{byte(n >> 8), byte(n)} }

// interrupted calls a function before and after each request of a change. An error from it fails the request.
type interrupted struct {
	profile.Store
	interrupt func() error
}

func (s interrupted) Increment(
	ctx context.Context, player string, c profile.Change, mostChanges int64,
) (*profile.Oldest, error) {
	if err := s.interrupt(); err != nil {
		return nil, err
	}
	oldest, err := s.Store.Increment(ctx, player, c, mostChanges)
	return oldest, errors.Join(err, s.interrupt())
}

func (s interrupted) FileMark(ctx context.Context, player string, mark int64) error {
	if err := s.interrupt(); err != nil {
		return err
	}
	return errors.Join(s.Store.FileMark(ctx, player, mark), s.interrupt())
}

// Between any two requests of a change it may fail, or be overtaken by up to hundreds of others and by its own
// redelivery.
func TestAChangeCountsOnceWhateverFailsOrOvertakesIt(t *testing.T) {
	for seed := range uint64(30) {
		random := rand.New(rand.NewPCG(seed, 0))
		documents := new(memory.Profiles)
		direct := profile.NewService(profile.Nested, documents)
		sent := 0
		deliver := func(to profile.Service, n int) error {
			return to.Change(t.Context(), "Andy", profile.Change{ID: numbered(n), Pictures: 1})
		}
		var current int
		troubled := profile.NewService(profile.Nested, interrupted{documents, func() (err error) {
			switch random.IntN(12) {
			case 0:
				return errors.New("the connection dropped")
			case 1:
				err = deliver(direct, current)
				fallthrough
			case 2:
				for range random.IntN(2 * profile.Remembered) {
					sent++
					err = errors.Join(err, deliver(direct, sent))
				}
			}
			return err
		}})
		for range 60 {
			if sent > 0 && random.IntN(3) == 0 {
				current = 1 + random.IntN(sent)
			} else {
				sent++
				current = sent
			}
			for deliver(troubled, current) != nil {
				continue // it comes again until it is acknowledged
			}
		}
		if got, err := direct.Profile(t.Context(), "Andy"); err != nil || got.Pictures != int64(sent) {
			t.Errorf("seed %d: %d pictures from %d changes: %v", seed, got.Pictures, sent, err)
		}
	}
}

func TestAChangeCostsOneRequestUntilTheProfileIsFullOfMarks(t *testing.T) {
	metered := &profile.Meter{Store: new(memory.Profiles)}
	service := profile.NewService(profile.Normalized, metered)
	for n := range 3 * profile.Remembered {
		metered.Usage = &meter.Usage{}
		if err := service.Change(t.Context(), "Andy", profile.Change{ID: numbered(n)}); err != nil {
			t.Fatal(err)
		}
		want := meter.Usage{RoundTrips: 1, RowsWritten: 1, BytesWritten: 40}
		if n >= profile.Remembered {
			want = meter.Usage{RoundTrips: 5, RowsRead: 1, BytesRead: 1032, RowsWritten: 2, BytesWritten: 88}
		}
		if *metered.Usage != want {
			t.Fatalf("change %d cost %+v, want %+v", n+1, *metered.Usage, want)
		}
	}
}
