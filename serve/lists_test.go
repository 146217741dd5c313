package serve_test

import (
	"bytes"
	"io"
	"net/http"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"grind/serve"
	"grind/serve/servetest"
	"grind/service/profile"
)

// request returns an answer whose body has not been read.
func request(t *testing.T, url, body string) *http.Response {
	t.Helper()
	method := http.MethodPost
	if body == "" {
		method = http.MethodGet
	}
	sent, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	must(t, err)
	answer, err := http.DefaultClient.Do(sent)
	must(t, err)
	t.Cleanup(func() { _ = answer.Body.Close() })
	return answer
}

func heapBytes() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // which empties the pools
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

func TestReadersWhoStallHoldNeitherTheMagazineNorTheShutdown(t *testing.T) {
	const images, readers = 40, 4
	url, stop := servetest.Start(t, serve.Options{ShutdownTime: 50 * time.Millisecond})
	profiles := servetest.Connect(t, url, "").Profiles()
	list, item := servetest.Item(profile.Magazine, uuid.UUID{})
	item.Data = bytes.Repeat([]byte{7}, 1<<20)
	for range images {
		item.ID[0]++
		must(t, profiles.Append(t.Context(), list, item))
	}
	path := url + "/v1/magazine?player=Andy&magazine=m"
	// which also fills the store's cache
	if sent, err := io.Copy(io.Discard, request(t, path, "").Body); err != nil || sent < images<<20 {
		t.Fatalf("a quick reader got %d bytes: %v", sent, err)
	}
	before := heapBytes()
	var stalled []*http.Response
	for range readers {
		stalled = append(stalled, request(t, path, ""))
	}
	// A reader that held the whole magazine would take 40 MiB, and more again for its text.
	if each := (heapBytes() - before) / readers; each > 16<<20 {
		t.Errorf("each reader holds %d MiB", each>>20)
	}
	stop()
	for _, answer := range stalled {
		if _, err := io.Copy(io.Discard, answer.Body); answer.StatusCode != 200 || err == nil {
			t.Errorf("an answer of %s that was cut off ended as if it were whole", answer.Status)
		}
	}
}

func TestAListOfManyPagesComesWholeAndInOrder(t *testing.T) {
	for _, design := range []string{"nested", "normalized"} {
		url, _ := servetest.Start(t, serve.Options{Store: "memory", Designs: []string{design}})
		servetest.CheckLongList(t, url)
	}
}
