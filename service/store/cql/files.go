package cql

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"grind/service/store"
)

// Commit flushes the closed batches to files of their own. That takes nodetool, so it needs grind's own containers.
func (s *Server) Commit(ctx context.Context) error {
	if s.containers == nil {
		return nil
	}
	_, err := s.containers.Exec(ctx, "nodetool", "flush")
	return err
}

// Settle waits for compaction to end. One compaction may follow another, so it looks for a stretch of quiet.
func (s *Server) Settle(ctx context.Context) error {
	const looks, between = 3, 200 * time.Millisecond
	for quiet := 0; ; {
		busy, err := s.compacting(ctx)
		if err != nil {
			return fmt.Errorf("waiting for compaction: %w", err)
		}
		quiet++
		if busy {
			quiet = 0
		} else if quiet == looks {
			return nil
		}
		if err := store.Pause(ctx, between); err != nil {
			return err
		}
	}
}

// compacting is false where the server will not say.
func (s *Server) compacting(ctx context.Context) (bool, error) {
	if s.containers != nil && (s.isScylla || majorVersion(s.version) < 4) {
		reports, err := s.containers.Exec(ctx, "nodetool", "compactionstats")
		return slices.ContainsFunc(reports, showsCompaction), err
	}
	for _, host := range s.hosts {
		const statement = "SELECT keyspace_name FROM system_views.sstable_tasks"
		tasks := s.local(statement).SetHostID(host.HostID()).IterContext(ctx)
		busy := false
		for name := ""; tasks.Scan(&name); {
			for _, k := range s.keyspaces {
				busy = busy || k.Namespace == name
			}
		}
		if err := tasks.Close(); busy || err != nil && !isRefusal(err) {
			return busy, err
		}
	}
	return false, nil
}

// showsCompaction looks for both kinds of task, since one that is running need not count as pending.
func showsCompaction(compactionStats string) bool {
	return pendingTasks.MatchString(compactionStats) || strings.Contains(compactionStats, "Active compaction")
}

var pendingTasks = regexp.MustCompile(`pending tasks: [1-9]`)

// tableSizes reads what `nodetool tablestats -F json` says of a table. ScyllaDB leaves out the values that are
// not numbers, which JSON does not allow.
func tableSizes(tableStats, keyspace, table string) (bytes, largestPartition gjson.Result) {
	stats := gjson.Get(strings.NewReplacer(`":,`, `":null,`, `":}`, `":null}`).Replace(tableStats),
		keyspace+".tables."+table)
	return stats.Get("space_used_live"), stats.Get("compacted_partition_maximum_bytes")
}

// Footprints returns each variant's size. Without a flush it has no figures, since some rows are in no file.
func (s *Server) Footprints(ctx context.Context) ([]store.Footprint, error) {
	footprints := make([]store.Footprint, len(s.keyspaces))
	if s.containers == nil {
		return footprints, nil
	}
	command := []string{"nodetool", "tablestats", "-F", "json"}
	for _, k := range s.keyspaces {
		command = append(command, k.Namespace)
	}
	reports, err := s.containers.Exec(ctx, command...)
	if err != nil {
		return nil, err
	}
	for i, k := range s.keyspaces {
		var total, largest int64
		tables, err := s.tablesIn(ctx, k.Namespace)
		known := err == nil
		for _, report := range reports {
			for _, table := range tables {
				size, partition := tableSizes(report, k.Namespace, table)
				total += size.Int()
				largest = max(largest, partition.Int())
				known = known && size.Exists() && partition.Exists()
			}
		}
		footprints[i].Flushed = true
		if known {
			footprints[i].DiskBytes, footprints[i].LocalBytes, footprints[i].LargestPartitionBytes = new(
				total/int64(k.Replication),
			), &total, &largest
		}
	}
	return footprints, nil
}
