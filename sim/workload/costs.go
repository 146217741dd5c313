package workload

import (
	"time"

	"grind/reports/result"
	"grind/service/meter"
)

// Costs is what some operations of one kind have cost.
type Costs struct {
	meter.Usage
	Count, Tombstones, MostRows int64
}

// Note adds one operation.
func (c *Costs) Note(usage meter.Usage, tombstones int64) {
	c.Merge(Costs{usage, 1, tombstones, usage.RowsRead})
}

// Merge adds others.
func (c *Costs) Merge(other Costs) {
	c.Add(other.Usage)
	c.Count += other.Count
	c.Tombstones += other.Tombstones
	c.MostRows = max(c.MostRows, other.MostRows)
}

// Total returns those of several kinds together.
func Total(kinds ...Costs) (all Costs) {
	for _, kind := range kinds {
		all.Merge(kind)
	}
	return all
}

// AsQuery returns the figures of a kind of read, or nil if none was made.
func (c Costs) AsQuery() *result.QueryCost {
	if c.Count == 0 {
		return nil
	}
	each := func(total int64) float64 { return *result.Ratio(total, c.Count) }
	return &result.QueryCost{
		RowsPerRead: each(c.RowsRead), MostRows: c.MostRows, BytesPerRead: each(c.BytesRead),
		RoundTripsPerRead: each(c.RoundTrips),
		TombstonesPerRead: each(c.Tombstones),
	}
}

// ReportCosts fills in what reads cost at an age, and writes up to it.
func ReportCosts(out *result.Variant, age int, reads, writes Costs) {
	read := &out.Ages[age].Read
	write := &out.Ages[age].Write
	read.RowsPerRead = result.Ratio(reads.RowsRead, reads.Count)
	read.BytesPerRead = result.Ratio(reads.BytesRead, reads.Count)
	read.RoundTripsPerRead = result.Ratio(reads.RoundTrips, reads.Count)
	write.RowsReadPerWrite = result.Ratio(writes.RowsRead, writes.Count)
	write.RowsWrittenPerWrite = result.Ratio(writes.RowsWritten, writes.Count)
	write.BytesPerWrite = result.Ratio(writes.BytesWritten, writes.Count)
	write.RoundTripsPerWrite = result.Ratio(writes.RoundTrips, writes.Count)
	write.Conflicts = writes.Conflicts
	if out.Loaded.Basis == result.Simulated {
		read.Count, write.Count = reads.Count, writes.Count
	}
}

// ReportTotalCost follows ReportCosts for the final age. jobRows is what a job read and wrote for those writes.
func ReportTotalCost(out *result.Variant, readsPerWrite float64, writes Costs, jobRows int64) {
	if rowsPerRead := out.Ages[len(out.Ages)-1].Read.RowsPerRead; rowsPerRead != nil && writes.Count > 0 {
		out.Cost = &result.Cost{
			Reads: *rowsPerRead * readsPerWrite,
			Write: *result.Ratio(writes.RowsRead+writes.RowsWritten, writes.Count),
			Job:   *result.Ratio(jobRows, writes.Count),
		}
		out.Cost.Total = out.Cost.Reads + out.Cost.Write + out.Cost.Job
	}
}

// Need is what a workload expects to take of this machine, by a rule of thumb.
type Need struct {
	MemoryBytes int64
	// SimulatingBytes is the memory for Simulate, if that is more. The stores' caches are still empty then.
	SimulatingBytes int64
	// ScratchBytes is for its temporary files, whatever the store.
	ScratchBytes int64
	// DiskBytes and Time are for its variants on the embedded store.
	DiskBytes int64
	Time      time.Duration
}
