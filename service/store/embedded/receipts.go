package embedded

import (
	"context"
	"encoding/binary"
	"errors"

	"github.com/cockroachdb/pebble/v2"

	"grind/service/profile"
	"grind/service/receipt"
	"grind/service/xp"
)

// receiptRow begins the key of a receipt. It is a control character, which no name in the service may hold.
const receiptRow = 2

// receipts implements receipt.Store. Each receipt is in both trees, because each tree has a log of its own and a crash
// may keep the end of one without the other. Whichever step of a write survives, its receipt is before it in that log.
type receipts struct{ store *Store }

// Receipts returns the receipts that are kept beside the store's rows.
func (s *Store) Receipts() receipt.Store { return receipts{s} }

func receiptKey(key receipt.Key) []byte { return append([]byte{receiptRow}, key[:]...) }

func (r receipts) Claim(_ context.Context, claimed receipt.Key, digest int64) (bool, error) {
	key := receiptKey(claimed)
	defer r.store.lock(key)()
	lacking := make([]tree, 0, 2)
	for _, t := range [...]tree{r.store.ledger, r.store.state} {
		found, stored := false, digest
		err := t.get(key, nil, func(value reader) {
			found = true
			stored = int64(binary.BigEndian.Uint64(value))
		})
		if err != nil || stored != digest {
			return false, err
		}
		if !found {
			lacking = append(lacking, t)
		}
	}
	for _, t := range lacking {
		if err := t.Set(key, binary.BigEndian.AppendUint64(nil, uint64(digest)), pebble.NoSync); err != nil {
			return false, err
		}
	}
	return true, nil
}

func (r receipts) Has(_ context.Context, key receipt.Key) (found bool, err error) {
	for _, t := range [...]tree{r.store.ledger, r.store.state} {
		err = errors.Join(err, t.get(receiptKey(key), nil, func(reader) { found = true }))
	}
	return found, err
}

// eachRow visits a range of keys until visit fails.
func (t tree) eachRow(ctx context.Context, keys *pebble.IterOptions, visit func(key, value reader) error) error {
	var stopped error
	err := t.scan(ctx, keys, nil, func(rows *pebble.Iterator, _ *decoder) {
		for more := rows.First(); more && stopped == nil; more = rows.Next() {
			stopped = visit(rows.Key(), rows.Value())
		}
	})
	return errors.Join(stopped, err)
}

// playersKeys is every key that begins with a name.
func playersKeys() *pebble.IterOptions {
	return &pebble.IterOptions{LowerBound: []byte{receiptRow + 1}}
}

// ScanGrants is the receipt.Scan of a store that holds XP.
func (s *Store) ScanGrants(ctx context.Context, visit func(receipt.Receipt) error) error {
	return s.ledger.eachRow(ctx, playersKeys(), func(key, value reader) error {
		var grant xp.Grant
		decodeGrant(&grant, key, value, names{})
		return visit(receipt.OfGrant(string(key.name()), grant))
	})
}

// ScanSubmissions is the receipt.Scan of a store that holds leaderboards.
func (s *Store) ScanSubmissions(ctx context.Context, visit func(receipt.Receipt) error) error {
	byID := &pebble.IterOptions{UpperBound: []byte{1}}
	return s.ledger.eachRow(ctx, byID, func(_, value reader) error {
		return visit(receipt.OfSubmission(decodeSubmission(value)))
	})
}

// ScanProfiles is the receipt.Scan of a store that holds profiles.
func (s *Store) ScanProfiles(ctx context.Context, visit func(receipt.Receipt) error) error {
	return s.state.eachRow(ctx, playersKeys(), func(key, value reader) error {
		for _, r := range profileReceipts(key, value) {
			if err := visit(r); err != nil {
				return err
			}
		}
		return nil
	})
}

func profileReceipts(key, value reader) (all []receipt.Receipt) {
	player := string(key.name())
	switch key.take(1)[0] {
	case profileRow:
		for _, mark := range decodeState(value).Marks {
			all = append(all, receipt.OfMark(player, mark))
		}
	case markRow:
		all = append(all, receipt.OfMark(player, int64(binary.BigEndian.Uint64(key))))
	case documentRow, recordRow:
		list := profile.List{Kind: profile.Encounters, Player: player}
		if key.take(1)[0] == profile.Magazine[0] {
			list.Kind = profile.Magazine
		}
		list.Name = string(key.name())
		eachItem(value, func(item profile.Item) { all = append(all, receipt.OfItem(list, item)) })
	}
	return all
}
