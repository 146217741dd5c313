package sim

import (
	"cmp"
	"context"

	"grind/reports/result"
	"grind/service/redelivery"
)

// untimed lets whatever fails for a passing reason be sent again, and counted.
func (r *run) untimed(ctx context.Context) context.Context {
	return redelivery.WithLog(ctx, &r.retries)
}

// noteRetries puts this worker's counts in the result.
func (r *run) noteRetries() {
	for i := 0; i < len(r.backends) && len(r.stored) > 0; i++ {
		b := r.backends[i]
		for slot, v := range r.variantsOn(b) {
			addRetries(v, r.retries.Of(v.Name))
			addRetries(v, r.retries.Of(b.variants[slot].Namespace)) // by which a store knows it
			if service := b.handle().Service; service != nil {      // whose client knows nothing of variants
				addRetries(v, r.retries.Of(service.Address()))
			}
		}
	}
}

// poolRetries adds the other workers' counts to the leader's.
func (r *run) poolRetries(ctx context.Context) error {
	var mine []redelivery.Retries
	for _, v := range r.stored {
		mine = append(mine, redelivery.Retries{Count: v.Loaded.Retries, FirstError: v.Loaded.FirstRetried})
	}
	return gather(ctx, r.member, "retries", mine, func(all [][]redelivery.Retries) error {
		for _, others := range all[1:] {
			for stored, retries := range others {
				addRetries(r.stored[stored], retries)
			}
		}
		return nil
	})
}

func addRetries(v *result.Variant, retries redelivery.Retries) {
	v.Loaded.Retries += retries.Count
	v.Loaded.FirstRetried = cmp.Or(v.Loaded.FirstRetried, retries.FirstError)
}
