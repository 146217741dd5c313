// Package receipt lets the service tell a redelivery from another write that reuses its id. Before any step of a write,
// the service stores a receipt that ties the id to a hash of the content. A receipt does not say that the write was
// finished, so a redelivery makes every step again.
//
// Keys and digests are stored data: a change in how either is made needs a migration.
package receipt

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"math"
	"slices"

	"github.com/google/uuid"

	"grind/service/leaderboard"
	"grind/service/profile"
	"grind/service/xp"
)

// ErrIDReused is the refusal of a write whose id has come before with other content. It changes nothing.
var ErrIDReused = errors.New("that id was already used with other content")

// Key is a hash of an id and of the kind of write.
type Key [16]byte

// Store keeps receipts for ever. It is safe for concurrent use.
type Store interface {
	// Claim stores a digest unless the key has one, in one atomic step. It reports whether the key now has this digest.
	Claim(ctx context.Context, key Key, digest int64) (bool, error)
	Has(ctx context.Context, key Key) (bool, error)
}

// Receipt identifies one write, by its id and its content.
type Receipt struct {
	key    Key
	digest int64
	// exemption is stored only for a write that was made before there were receipts, and whose id may belong to
	// another.
	exemption Key
}

// Accept ties the write's id to its content, or returns ErrIDReused.
func (r Receipt) Accept(ctx context.Context, store Store) error {
	matches, err := store.Claim(ctx, r.key, r.digest)
	if err != nil || matches {
		return err
	}
	isExempt, err := store.Has(ctx, r.exemption)
	if err != nil || isExempt {
		return err
	}
	return ErrIDReused
}

// OfGrant returns a grant's receipt. Its id may not be that of any other grant, to any player.
func OfGrant(player string, g xp.Grant) Receipt {
	return newReceipt(fieldsOf("grant"), g.ID, fieldsOf(player, g.Mini).numbers(g.Amount, int64(g.Time)))
}

// OfSubmission returns a play's receipt. Its id may not be that of any other play.
func OfSubmission(s leaderboard.Submission) Receipt {
	if s.Accuracy == 0 {
		s.Accuracy = 0 // -0 is the same number, with other bits
	}
	content := fieldsOf(s.Player, s.Track, s.Board().Mode).numbers(
		s.Score, s.Stars, int64(math.Float64bits(s.Accuracy)), s.MissedNotes, s.GhostNotes, s.MaxCombo,
		s.OverdriveCount, s.Speed,
		int64(s.PlayedAt))
	return newReceipt(fieldsOf("submission"), s.ID, content)
}

// OfChange returns a change's receipt. Its id may not be that of any other change, to any profile.
func OfChange(player string, c profile.Change) Receipt {
	r := newReceipt(fieldsOf("change"), c.ID,
		fieldsOf(player, c.Area).numbers(c.Battery, c.Pictures, c.QuestLevel, c.AreaSteps))
	r.exemption = markExemption(player, c.Mark())
	return r
}

// OfItem returns the receipt of an encounter or an image.
// Its id may not be that of another of the same player and kind.
func OfItem(list profile.List, item profile.Item) Receipt {
	content := append(fieldsOf(list.Name, item.Text).numbers(int64(item.At)), item.Data...)
	return newReceipt(fieldsOf(string(list.Kind), list.Player), item.ID, content)
}

func newReceipt(scope fields, id uuid.UUID, content fields) Receipt {
	name := slices.Concat(scope, id[:])
	hash := content.hash()
	digest := int64(binary.BigEndian.Uint64(hash[:]))
	return Receipt{key: name.hash(), digest: digest, exemption: name.numbers(digest).hash()}
}

// fields is values joined so that no two lists of them have the same bytes.
type fields []byte

func fieldsOf(texts ...string) fields {
	f := make(fields, 0, 128)
	for _, text := range texts {
		f = append(f.numbers(int64(len(text))), text...)
	}
	return f
}

func (f fields) numbers(numbers ...int64) fields {
	for _, n := range numbers {
		f = binary.AppendVarint(f, n)
	}
	return f
}

func (f fields) hash() Key {
	sum := sha256.Sum256(f)
	return Key(sum[:])
}
