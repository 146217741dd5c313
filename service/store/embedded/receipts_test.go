package embedded

import (
	"errors"
	"testing"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"

	"grind/service/receipt"
)

func TestAReceiptOutlivesACrashThatKeepsEitherLog(t *testing.T) {
	for _, kept := range []func(*Store) tree{
		func(s *Store) tree { return s.ledger }, func(s *Store) tree { return s.state },
	} {
		files := vfs.NewCrashableMem()
		before, err := openForService(files, "data")
		if err != nil {
			t.Fatal(err)
		}
		_, claimErr := before.Receipts().Claim(t.Context(), receipt.Key{1}, 7)
		syncErr := kept(before).LogData(nil, pebble.Sync)
		after, err := openForService(files.CrashClone(vfs.CrashCloneCfg{}), "data")
		err = errors.Join(claimErr, syncErr, err, before.Close())
		if err != nil {
			t.Fatal(err)
		}
		other, otherErr := after.Receipts().Claim(t.Context(), receipt.Key{1}, 8)
		same, sameErr := after.Receipts().Claim(t.Context(), receipt.Key{1}, 7)
		if err := errors.Join(otherErr, sameErr, after.Close()); other || !same || err != nil {
			t.Errorf("another digest was accepted: %t; the same one was: %t; %v", other, same, err)
		}
	}
}
