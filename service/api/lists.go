package api

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"reflect"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
	"golang.org/x/sync/semaphore"

	"grind/service/profile"
)

// A list has no bound on its size, and its reader none on their slowness. These bound the memory that reading takes.
const (
	listPageBytes = 1 << 20
	// listsOpening is how many may be fetched at once, each of which can bring 16 MiB before its size is known.
	listsOpening = 8
	// listBudgetBytes is shared by the answers that are being sent, but for those of up to smallListBytes.
	listBudgetBytes, smallListBytes = 128 << 20, 64 << 10
)

var errBusy = errors.New("too many lists are being read; ask again")

// listReader opens lists within those bounds.
type listReader struct {
	design          *profile.Design
	opening, budget *semaphore.Weighted
}

func newListReader(design *profile.Design) listReader {
	return listReader{
		design: design, opening: semaphore.NewWeighted(listsOpening), budget: semaphore.NewWeighted(listBudgetBytes),
	}
}

// open returns a list, and the part of the budget that the caller must release.
func (l listReader) open(ctx context.Context, list profile.List) (_ *profile.Pages, reserved int64, _ error) {
	for {
		pages, err := l.fetch(ctx, list)
		if err != nil {
			l.budget.Release(reserved)
			return nil, 0, err
		}
		// Beside its page, an answer holds an item in base64, in a buffer that may be twice as large.
		needed := min(int64(pages.MostBytes+3*pages.LargestItemBytes), listBudgetBytes)
		if needed <= smallListBytes || reserved > 0 {
			return pages, reserved, nil
		}
		if l.budget.TryAcquire(needed) {
			return pages, needed, nil
		}
		// Whoever waits must hold nothing, so the list is dropped and then fetched again.
		if l.budget.Acquire(ctx, needed) != nil {
			return nil, 0, errBusy
		}
		reserved = needed
	}
}

func (l listReader) fetch(ctx context.Context, list profile.List) (*profile.Pages, error) {
	if l.opening.Acquire(ctx, 1) != nil {
		return nil, errBusy
	}
	defer l.opening.Release(1)
	return l.design.Pages(ctx, list, listPageBytes)
}

// getList serves a list as it is read, in the form of items.
func getList[In any](s *server, r route, listOf func(*In) profile.List) {
	operation := r.operation(http.MethodGet, http.StatusOK)
	schema := s.api.OpenAPI().Components.Schemas.Schema(reflect.TypeFor[items](), true, "")
	operation.Responses = map[string]*huma.Response{
		"200": {Content: map[string]*huma.MediaType{"application/json": {Schema: schema}}},
	}

	huma.Register(s.api, operation, func(ctx context.Context, in *In) (*huma.StreamResponse, error) {
		if s.Profiles == nil {
			return nil, errNoProfiles()
		}
		ctx, cancel := context.WithTimeout(ctx, requestTime)
		defer cancel()
		pages, reserved, err := s.lists.open(ctx, listOf(in))
		if err != nil {
			return nil, s.failure(r, err)
		}
		return &huma.StreamResponse{Body: func(answer huma.Context) {
			defer s.lists.budget.Release(reserved)
			answer.SetHeader("Content-Type", "application/json")
			answer.SetStatus(http.StatusOK)
			request, w := humago.Unwrap(answer)
			if err := s.sendList(request.Context(), r, w, pages); err != nil {
				panic(http.ErrAbortHandler) // drops the connection, so that nobody takes a part for the whole
			}
		}}, nil
	})
}

// sendList holds one page at a time.
func (s *server) sendList(ctx context.Context, r route, w http.ResponseWriter, pages *profile.Pages) error {
	out := bufio.NewWriter(&pacedWriter{w: w})
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	separator := ""
	_, _ = out.WriteString(`{"items":[`) // the buffer keeps an error, and returns it from every later call
	for {
		limited, cancel := context.WithTimeout(ctx, requestTime)
		page, err := pages.Next(limited)
		cancel()
		if err != nil {
			return s.failure(r, err)
		}
		if len(page) == 0 {
			_, _ = out.WriteString("]}\n")
			return out.Flush()
		}
		for i := range page {
			_, _ = out.WriteString(separator)
			separator = ","
			if err := encoder.Encode(&page[i]); err != nil {
				return err
			}
		}
	}
}

// pacedWriter moves an answer's deadline on each time that a page's worth has been taken, so that only a reader who
// stalls is cut off, however long the list.
type pacedWriter struct {
	w    http.ResponseWriter
	sent int
}

func (p *pacedWriter) Write(data []byte) (int, error) {
	n, err := p.w.Write(data)
	p.sent += n
	if err == nil && p.sent >= listPageBytes {
		p.sent = 0
		err = http.NewResponseController(p.w).SetWriteDeadline(time.Now().Add(answerTime))
	}
	return n, err
}
