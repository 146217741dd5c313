package workload

import (
	"context"
	"encoding/binary"

	"github.com/zeebo/xxh3"

	"grind/sim/traffic"
	"grind/units"
)

// Digest is a hash of every delivery, by which a kept dataset knows its event file again.
// Manifests hold it, so it must not change.
func Digest(ctx context.Context, source traffic.Source) (uint64, error) {
	hash := xxh3.New()
	var record []byte
	err := EachHistory(ctx, 1, source, units.Forever,
		func(_ context.Context, _, player int, history []traffic.Delivery) error {
			record = append(append(record[:0], source.Name(player)...), 0)
			for _, delivery := range history {
				record = append(append(append(record, delivery.ID[:]...), delivery.Mini...), 0)
				for _, n := range [...]int64{delivery.Amount, int64(delivery.Time), int64(delivery.At)} {
					record = binary.AppendVarint(record, n)
				}
			}
			_, err := hash.Write(record)
			return err
		})
	return hash.Sum64(), err
}
