package plan

import (
	"cmp"
	"fmt"

	"grind/reports/result"
	"grind/service/store"
	"grind/service/store/drivers"
)

// Memory is what a store that keeps all its data there can run out of.
const Memory = "memory"

// inputsFor counts only those of a node's cores that a variant's store can use.
func inputsFor(v *result.Variant, in Inputs) Inputs {
	if inMemory := drivers.Of(store.Address(v.Store)).Sizing.InMemory; inMemory != nil {
		in.NodeCores = min(in.NodeCores, inMemory.Cores)
	}
	return in
}

// storedBytes is one copy of the data, wherever the store keeps that.
func storedBytes(a *result.Age) float64 {
	storage := cmp.Or(a.Storage, &result.Storage{})
	return known(cmp.Or(storage.MemoryBytes, storage.DiskBytes))
}

// medium is where the store keeps its data.
func (c *costs) medium() string {
	if c.sizing.InMemory != nil {
		return Memory
	}
	return Disk
}

// memoryFor is what one copy of so much data needs. It is 0 in a store that does not keep it all there.
func (m *model) memoryFor(data float64) float64 {
	if m.sizing.InMemory == nil {
		return 0
	}
	return data * m.sizing.InMemory.Factor
}

func inMemoryFormula(inMemory *store.InMemory) string {
	return fmt.Sprintf("shards: the most of cores at the peak ÷ usable cores, of which a node has at most %g; "+
		"disk as above, for one copy; and data × %g ÷ node memory. Each shard is replication servers.",
		inMemory.Cores, inMemory.Factor)
}
