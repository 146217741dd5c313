package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"grind/service/receipt"
)

// Storage is what a domain's writes need beside its design.
type Storage struct {
	Receipts receipt.Store
	// Sync returns once the writes are durable. It is nil if they are so as soon as they are made.
	Sync func() error
}

// write is one delivery. It holds no part of its request, which it may outlive on a full disk.
type write struct {
	receipt receipt.Receipt
	apply   func(context.Context) error
}

func (w write) store(ctx context.Context, storage Storage) error {
	if err := w.receipt.Accept(ctx, storage.Receipts); err != nil {
		return err
	}
	if err := w.apply(ctx); err != nil || storage.Sync == nil {
		return err
	}
	return storage.Sync()
}

// post acknowledges a write once it is durable. A caller who hangs up does not leave it half made.
func post[In any](s *server, r route, storage Storage, prepare func(*In) (write, error)) {
	operation := r.operation(http.MethodPost, http.StatusNoContent)
	if r == postImage {
		operation.MaxBodyBytes = mostImageBodyBytes
	}
	huma.Register(s.api, operation, func(_ context.Context, in *In) (*struct{}, error) {
		ctx, cancel := context.WithTimeout(s.running, requestTime)
		defer cancel()
		w, err := prepare(in)
		if err == nil {
			err = s.Writing(func() error { return w.store(ctx, storage) })
		}
		return nil, s.failure(r, err)
	})
}
