package custom

import (
	"context"
	"slices"
)

// longestReply is how much of a reply is kept. It is far more than is shown, so that secrets are redacted before the
// text is cut.
const longestReply = 4096

// Witness keeps what a read was answered, to explain a wrong answer with.
type Witness struct {
	// Rows are those of the answer. Each begins with the Columns of the Expect.
	Rows [][]Value
	// Reply is the first that the store gave. It has not been redacted.
	Reply string
}

type witnessKey struct{}

// WithWitness has the latest call that is run under the context fill in w.
func WithWitness(ctx context.Context, w *Witness) context.Context {
	return context.WithValue(ctx, witnessKey{}, w)
}

// newWitnessIn returns the context's witness, emptied, or nil.
func newWitnessIn(ctx context.Context) *Witness {
	w, _ := ctx.Value(witnessKey{}).(*Witness)
	if w != nil {
		*w = Witness{}
	}
	return w
}

func (w *Witness) see(row []Value) {
	if w != nil {
		w.Rows = append(w.Rows, slices.Clone(row))
	}
}

// Wants reports whether a reply would be kept. It may be called on nil.
func (w *Witness) Wants() bool { return w != nil && w.Reply == "" }

// Hear keeps the start of a reply.
func (w *Witness) Hear(reply string) { w.Reply = reply[:min(len(reply), longestReply)] }
