package workload

import (
	"encoding/gob"
	"fmt"
)

// storedVariant is a Target, or a struct that embeds one.
type storedVariant interface{ target() *Target }

func (t *Target) target() *Target { return t }

// workerMessage is all that one worker has counted and audited.
type workerMessage[Counts any] struct {
	Counts  Counts
	Entries []int64 // of each stored variant
}

// SendCounts encodes a domain's counts on a worker, along with the entries that each stored variant has written.
// Only exported fields are sent, and a slice must hold no nil pointer.
func SendCounts[Counts any, Variant storedVariant](to *gob.Encoder, stored []Variant, counts Counts) error {
	message := workerMessage[Counts]{Counts: counts}
	for _, v := range stored {
		message.Entries = append(message.Entries, v.target().Entries.Load())
	}
	return to.Encode(message)
}

// GatherCounts decodes what SendCounts sent. It adds the entries to each stored variant's, and returns the domain's
// counts for the caller to merge.
func GatherCounts[Counts any, Variant storedVariant](from *gob.Decoder, stored []Variant) (Counts, error) {
	var message workerMessage[Counts]
	if err := from.Decode(&message); err != nil {
		return message.Counts, err
	}
	if len(message.Entries) != len(stored) {
		return message.Counts, fmt.Errorf("a worker has %d stored variants, not %d", len(message.Entries), len(stored))
	}
	for i, v := range stored {
		v.target().Entries.Add(message.Entries[i])
	}
	return message.Counts, nil
}
