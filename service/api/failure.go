package api

import (
	"context"
	"errors"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"grind/service/profile"
	"grind/service/receipt"
	"grind/service/store"
)

// retryAfter is the seconds that a 503 asks its caller to wait.
const retryAfter = "1"

// conflict is a reason for a 409. The answer's detail is the error's text, and its type is for programs.
type conflict struct {
	err         error
	problemType string
}

func conflicts() []conflict {
	return []conflict{{receipt.ErrIDReused, "urn:grind:id-reused"}, {profile.ErrTooLarge, "urn:grind:document-full"}}
}

// failure keeps what a store says in the log, and tells the caller only what to do.
func (s *server) failure(r route, err error) error {
	if _, isAnswer := errors.AsType[huma.StatusError](err); err == nil || isAnswer {
		return err
	}
	for _, c := range conflicts() {
		if errors.Is(err, c.err) {
			status := http.StatusConflict
			return &huma.ErrorModel{
				Type: c.problemType, Title: http.StatusText(status), Status: status, Detail: c.err.Error(),
			}
		}
	}
	cause := "the store failed"
	switch {
	case errors.Is(err, store.ErrDiskFull): // which is logged once, and not for each request
		cause = store.ErrDiskFull.Error()
	case errors.Is(err, errBusy):
		return unavailable(errBusy.Error())
	case !errors.Is(err, context.Canceled):
		s.Log.Printf("%s: %v", r.name, err)
	}
	return unavailable(cause + "; a write may have landed, so send it again with the same id")
}

func unavailable(detail string) error {
	return huma.ErrorWithHeaders(huma.Error503ServiceUnavailable(detail), http.Header{"Retry-After": {retryAfter}})
}
