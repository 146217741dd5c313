package sim

import (
	"context"
	"fmt"

	"grind/reports/result"
	"grind/service/store"
	"grind/sim/workload"
)

// changeExaminer is a Workload whose writes and jobs may make a store look through more than grind can count.
// Both methods are like Examine, and change nothing in the store.
type changeExaminer interface {
	ExamineWrites(ctx context.Context, stored int) (store.ReadCost, int64, error)
	ExamineJob(ctx context.Context, stored int) (store.ReadCost, int64, error)
}

// examine notes what each store says that a read, a write and the job cost it.
func (r *run) examine(ctx context.Context, age int) error {
	for i, v := range r.stored {
		if store.Address(v.Store).IsService() { // which says nothing of its database
			continue
		}
		cost, reads, err := r.workload.Examine(ctx, i)
		if err != nil {
			return err
		}
		read := &v.Ages[age].Read
		read.FilesPerRead = per(cost.Files, reads)
		read.ServerRowsPerRead = per(cost.Rows, reads)
		read.TombstonesPerRead = per(cost.Tombstones, reads)
		read.KeysExaminedPerRead = per(cost.Keys, reads)
		read.DocumentsExaminedPerRead = per(cost.Documents, reads)
		if store.Address(v.Store).IsServer() {
			v.Ages[age].Examined = &result.Examined{PerRead: read.RowsExamined()}
		}

		if changes, ok := r.workload.(changeExaminer); ok {
			if err := examineChanges(ctx, changes, i, v.Ages[age].Examined); err != nil && ctx.Err() == nil {
				// The design works, as its load has shown, so a server that will not explain it does not end the run.
				r.result.Notes = append(r.result.Notes,
					fmt.Sprintf("%s: its writes and job could not be examined: %v", v.Name, err))
			}
		}
	}
	return ctx.Err()
}

func examineChanges(ctx context.Context, changes changeExaminer, stored int, into *result.Examined) error {
	cost, writes, err := changes.ExamineWrites(ctx, stored)
	if err != nil {
		return err
	}
	into.PerWrite = rowsExamined(cost, writes)
	cost, visits, err := changes.ExamineJob(ctx, stored)
	if err != nil {
		return err
	}
	into.PerJobVisit = rowsExamined(cost, visits)
	return nil
}

func rowsExamined(cost store.ReadCost, operations int64) *float64 {
	return result.MostOf(per(cost.Rows, operations), per(cost.Keys, operations), per(cost.Documents, operations))
}

// per divides a total that may be unknown.
func per(total *int64, count int64) *float64 {
	if total == nil {
		return nil
	}
	return result.Ratio(*total, count)
}

// noteStorage notes the data that a store's timing will run against.
func (r *run) noteStorage(ctx context.Context, b *backend, age int, byVariant []workload.Rows) error {
	if b.address.IsService() {
		return nil
	}
	footprints, err := b.handle().Database.Footprints(ctx)
	for slot, f := range footprints {
		rows := byVariant[b.stored[slot]]
		r.variantsOn(b)[slot].Ages[age].Storage = &result.Storage{
			Rows: rows.All, DiskBytes: f.DiskBytes, BytesPerRow: per(f.DiskBytes, rows.All),
			LargestPartitionRows: rows.LargestPartition, LargestPartitionBytes: f.LargestPartitionBytes,
			ShareOfRAM: per(f.LocalBytes, r.result.Hardware.MemoryBytes), Flushed: f.Flushed,
		}
	}
	return err
}

// poolRows notes each store's footprint, beside the rows that all the workers have put there.
func (r *run) poolRows(ctx context.Context, age int) error {
	var mine []workload.Rows
	for stored := range r.stored {
		mine = append(mine, r.workload.Target(stored).Rows)
	}
	return gather(ctx, r.member, "rows", mine, func(all [][]workload.Rows) (err error) {
		for _, others := range all[1:] {
			for stored, rows := range others {
				all[0][stored].Add(rows.All, rows.LargestPartition)
			}
		}
		for i := 0; i < len(r.backends) && err == nil; i++ {
			err = r.noteStorage(ctx, r.backends[i], age, all[0])
		}
		return err
	})
}
