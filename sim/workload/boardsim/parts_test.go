package boardsim

import (
	"context"
	"errors"
	"math/rand/v2"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"testing"
	"time"
)

func TestLargePartsAreNotInMemoryTogether(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	largest := 10 * spareBytes()
	parts := []part{{bytes: largest}}
	for range 300 {
		parts = append(parts, part{bytes: largest >> random.IntN(10)})
	}
	var mu sync.Mutex
	var held, mostHeld, done int64
	hold := func(bytes int64) {
		mu.Lock()
		defer mu.Unlock()
		held += bytes
		mostHeld = max(mostHeld, held)
		done++
	}
	err := withinMemory(t.Context(), 8, parts, func(_ context.Context, _ int, p part) error {
		hold(p.bytes)
		runtime.Gosched()
		hold(-p.bytes)
		return nil
	})
	if err != nil || done != 2*int64(len(parts)) || mostHeld > largest+spareBytes() {
		t.Errorf("%d parts took up to %d bytes, where the largest takes %d: %v", done/2, mostHeld, largest, err)
	}

	failure := errors.New("the store has gone")
	err = withinMemory(t.Context(), 8, parts, func(context.Context, int, part) error { return failure })
	if !errors.Is(err, failure) {
		t.Errorf("got %v, want the failure of a part", err)
	}
}

func TestGarbageIsLimitedAsTheHeapGrows(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(100))
	percent := func() uint64 {
		sample := []metrics.Sample{{Name: "/gc/gogc:percent"}}
		metrics.Read(sample)
		return sample[0].Value.Uint64()
	}
	lift := limitGarbage()
	live := make([]byte, 4*garbageAllowed(0)) // which is never touched, and so takes no real memory
	for deadline := time.Now().Add(time.Minute); percent() > 25 && time.Now().Before(deadline); {
		runtime.GC()
	}
	limited := percent()
	runtime.KeepAlive(live)
	lift()
	if limited > 25 || percent() != 100 {
		t.Errorf("GOGC was %d under the limit, and is %d after it", limited, percent())
	}
}
