package serve

import (
	"context"
	"fmt"

	"grind/service/api"
	"grind/service/receipt"
)

// earlierWrites is rows that may have been written without receipts, and where their receipts go.
type earlierWrites struct {
	scan receipt.Scan
	to   api.Storage
}

// upgrade brings the data of an earlier format to the present one. The marker changes last, so if this is cut short the
// next start does it again.
func (s *stores) upgrade(ctx context.Context, dir string, found *marker) error {
	if found == nil || found.Format == dataFormat {
		return nil
	}
	s.config.Log.Printf("Upgrading %s: reading every stored write once, to learn its id.", dir)
	for _, writes := range s.earlier {
		err := s.config.Writing(func() error {
			if err := receipt.Issue(ctx, writes.scan, writes.to.Receipts); err != nil || writes.to.Sync == nil {
				return err
			}
			return writes.to.Sync()
		})
		if err != nil {
			return fmt.Errorf("upgrading %s: %w\nNothing is lost, and the next start will try again", dir, err)
		}
	}
	found.Format = dataFormat
	return writeMarker(dir, *found)
}
