package cql

import "testing"

// The ScyllaDB texts are written from the formats in its source, and were not captured from a server.

func TestTraceLines(t *testing.T) {
	for name, c := range map[string]struct {
		activities []string
		want       work
	}{
		"a slice": {[]string{
			"Key cache hit for sstable 3, size = 0", "Partition index found for sstable 4, size = 0",
			"Bloom filter allows skipping sstable 5",
			"Merged data from memtables and 2 sstables", "Read 90 live rows and 4 tombstone cells",
		}, work{2, 90, 4, true}},
		"one row": {
			[]string{"Partition index with 0 entries found for sstable 4", "Read 1 live rows and 0 tombstone cells"},
			work{1, 1, 0, true},
		},
		"unfinished": {[]string{"Merged data from memtables and 2 sstables"}, work{files: 2}},
		"ScyllaDB": {[]string{"Page stats: 1 partition(s) (1 live, 0 dead), 0 static row(s) (0 live, 0 dead), " +
			"9 clustering row(s) (7 live, 2 dead), 1 range tombstone(s) and 14 cell(s) (14 live, 0 dead)"},
			work{0, 7, 3, true}},
	} {
		if got := workOf(c.activities); got != c.want {
			t.Errorf("%s: %+v, want %+v", name, got, c.want)
		}
	}
}

func TestScyllaTableStatsWithMissingValues(t *testing.T) {
	const stats = `{"total_number_of_tables":9,"system":{"read_latency_ms":,"tables":{},"write_latency_ms":},` +
		`"k":{"read_latency_ms":,"tables":{"ledger":{"local_read_latency_ms":,` +
		`"space_used_live":"123","compacted_partition_maximum_bytes":456}}}}`
	size, partition := tableSizes(stats, "k", "ledger")
	if other, _ := tableSizes(stats, "k", "rollups"); size.Int() != 123 || partition.Int() != 456 || other.Exists() {
		t.Errorf("%v, %v, %v", size, partition, other)
	}
}

func TestCompactionStats(t *testing.T) {
	for text, busy := range map[string]bool{
		"pending tasks: 0\n\n": false, "pending tasks: 10\n- k.ledger: 10\n": true,
		"pending tasks: 0\n\nid compaction type\nActive compaction remaining time :        n/a\n": true,
	} {
		if showsCompaction(text) != busy {
			t.Errorf("%q: want %v", text, busy)
		}
	}
}
