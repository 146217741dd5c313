package cql

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"time"

	gocql "github.com/apache/cassandra-gocql-driver/v2"

	"grind/service/leaderboard"
	"grind/service/store"
	"grind/service/xp"
)

// traces collects the id of each request's trace. Each page is a request, and the driver may fetch one in the
// background.
type traces struct {
	mu  sync.Mutex
	ids []gocql.UUID
	// await holds the request's caller up until its trace has been written.
	await func(gocql.UUID)
}

func (t *traces) Trace(id []byte) {
	t.await(gocql.UUID(id))
	t.mu.Lock()
	defer t.mu.Unlock()
	t.ids = append(t.ids, gocql.UUID(id))
}

// awaitTrace keeps Cassandra's queue of events short, since it drops those that overflow. A trace's duration is the
// last of it to be written. ScyllaDB writes traces only every few seconds, and is not waited for.
func (s *Server) awaitTrace(ctx context.Context, id gocql.UUID) {
	const looks, between = 100, 2 * time.Millisecond
	for look := 0; look < looks && !s.isScylla; look++ {
		var duration *int
		err := s.local("SELECT duration FROM system_traces.sessions WHERE session_id = ?").Bind(id).ScanContext(ctx,
			&duration)
		if duration != nil || isRefusal(err) || store.Pause(ctx, between) != nil {
			return
		}
	}
}

// work is what one copy did for a request.
type work struct {
	files, rows, tombstones int64
	reported                bool
}

// Examine makes reads with tracing on, and adds up what the server says of them. If it has not told of every
// request within a few seconds, or may not be asked, the cost is unknown.
func (s *Server) Examine(ctx context.Context, variant int, reads xp.Reads) (store.ReadCost, error) {
	return s.examine(ctx, func(tracer gocql.Tracer) error {
		return reads(func(player string) xp.Account {
			return account{keyspace: s.keyspaces[variant], statements: s.statements, player: player, tracer: tracer}
		})
	})
}

// ExamineBoards is Examine for leaderboards.
func (s *Server) ExamineBoards(
	ctx context.Context, variant int, reads func(leaderboard.Store) error,
) (store.ReadCost, error) {
	return s.examine(ctx, func(tracer gocql.Tracer) error {
		return reads(boards{s.keyspaces[variant].session, newBoardTables(), tracer})
	})
}

func (s *Server) examine(ctx context.Context, reads func(gocql.Tracer) error) (store.ReadCost, error) {
	traced := &traces{await: func(id gocql.UUID) { s.awaitTrace(ctx, id) }}
	err := reads(traced)
	if err == nil && len(traced.ids) == 0 { // as for a write that reads nothing
		return store.ReadCost{Rows: new(int64), Tombstones: new(int64)}, nil
	}
	const looks, between = 25, 200 * time.Millisecond
	var previous work
	for look := 0; look < looks && err == nil; look++ {
		var total work
		err = store.Pause(ctx, between)
		if err == nil {
			total, err = s.readTraces(ctx, traced.ids)
		}
		// Events are written in the background, so they count once they have stopped changing.
		if total.reported && total == previous {
			cost := store.ReadCost{Rows: &total.rows, Tombstones: &total.tombstones}
			if !s.isScylla { // whose traces give no count of files
				cost.Files = &total.files
			}
			return cost, nil
		}
		previous = total
	}
	if err != nil && !isRefusal(err) {
		return store.ReadCost{}, fmt.Errorf("tracing reads: %w", err)
	}
	return store.ReadCost{}, nil
}

// readTraces takes, for each request, the most that any one copy did.
func (s *Server) readTraces(ctx context.Context, ids []gocql.UUID) (work, error) {
	total := work{reported: true}
	for _, id := range ids {
		const statement = "SELECT source, activity FROM system_traces.events WHERE session_id = ?"
		events := s.local(statement).Bind(id).IterContext(ctx)
		byNode := map[string][]string{}
		for node, activity := "", ""; events.Scan(&node, &activity); {
			byNode[node] = append(byNode[node], activity)
		}
		var most work
		for _, activities := range byNode {
			w := workOf(activities)
			most = work{
				max(most.files, w.files), max(most.rows, w.rows), max(most.tombstones, w.tombstones),
				most.reported || w.reported,
			}
		}
		if err := events.Close(); err != nil || !most.reported {
			return work{}, err
		}
		total.files += most.files
		total.rows += most.rows
		total.tombstones += most.tombstones
	}
	return total, nil
}

var (
	cassandraRows = regexp.MustCompile(`^Read (\d+) live rows and (\d+) tombstone cells`)
	scyllaRows    = regexp.MustCompile(
		`^Page stats: .* clustering row\(s\) \((\d+) live, (\d+) dead\), (\d+) range tombstone`,
	)
	filesMerged = regexp.MustCompile(`^Merged data from memtables and (\d+) sstables`)
	// A read of one row has no such line, and names each file in which it finds the partition.
	fileFound = regexp.MustCompile(`^(Key cache hit|Partition index (with \d+ entries )?found) for sstable`)
)

// workOf reads one node's events. The line about rows comes last, so without it nothing is known.
func workOf(activities []string) (w work) {
	numbers := func(line *regexp.Regexp, activity string) (found []int64) {
		if match := line.FindStringSubmatch(activity); match != nil {
			for _, digits := range match[1:] {
				n, _ := strconv.ParseInt(digits, 10, 64) // the pattern lets only digits through
				found = append(found, n)
			}
		}
		return found
	}
	merged := slices.ContainsFunc(activities, filesMerged.MatchString)
	for _, activity := range activities {
		if n := numbers(filesMerged, activity); n != nil {
			w.files += n[0]
		} else if !merged && fileFound.MatchString(activity) {
			w.files++
		} else if n := slices.Concat(numbers(cassandraRows, activity), numbers(scyllaRows, activity)); n != nil {
			w.rows, w.reported = w.rows+n[0], true
			for _, dead := range n[1:] {
				w.tombstones += dead
			}
		}
	}
	return w
}
