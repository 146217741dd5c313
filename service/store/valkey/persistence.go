package valkey

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"grind/service/store"
)

// The values of the option "persistence". The last two are those of the server's appendfsync.
const (
	noPersistence = "none"
	snapshots     = "snapshots"
	everySecond   = "everysec"
	always        = "always"
)

// What else a running server may be found to have.
const (
	neverSynced = "appendfsync no"
	someLog     = "append-only file"
	noLog       = "no append-only file"
)

// nodeSettings gives all on the command line, so that it still holds after a kill.
func nodeSettings(program string) func(store.Node) store.NodeSettings {
	return func(node store.Node) store.NodeSettings {
		// The server keeps nothing in the system's cache of files, so it may have twice the share of one that does.
		command := []string{program, "--protected-mode", "no", "--maxmemory", fmt.Sprint(2*node.MemoryMiB, "mb")}
		switch chosen := cmp.Or(node.Persistence, everySecond); chosen {
		case snapshots: // as the server comes
		case noPersistence:
			command = append(command, "--save", "")
		default:
			command = append(command, "--save", "", "--appendonly", "yes", "--appendfsync", chosen)
		}
		return store.NodeSettings{Command: command}
	}
}

// findPersistence asks the server. Managed services do not answer CONFIG, and then less is known.
func (s *Server) findPersistence(ctx context.Context, about info) (string, error) {
	hasLog := about["aof_enabled"] == "1"
	settings, err := s.do(ctx, "CONFIG", "GET", "appendfsync", "save").AsStrMap()
	switch {
	case isAnswer(err) && hasLog:
		return someLog, nil
	case isAnswer(err):
		return noLog, nil
	case err != nil:
		return "", err
	case hasLog && settings["appendfsync"] == "no":
		return neverSynced, nil
	case hasLog:
		return cmp.Or(settings["appendfsync"], someLog), nil
	case settings["save"] != "":
		return snapshots, nil
	}
	return noPersistence, nil
}

// durability says what an acknowledgement is worth.
func durability(persistence string) string {
	const inLog = "A write is acknowledged once it is in the append-only file"
	const inMemory = "A write is acknowledged from memory"
	return map[string]string{
		always: inLog + " and that is synced to disk (persistence: always), so a crash loses none.",
		everySecond: inLog + ", which is synced to disk once a second (persistence: everysec). " +
			"A power cut loses about the last second, and a crash of the process only what a slow disk has held up.",
		neverSynced: inLog + ", which the system syncs to disk when it chooses. A power cut loses what it has not.",
		someLog:     inLog + ". The server would not say how often that is synced to disk.",
		snapshots: inMemory + ", with a snapshot now and then (persistence: snapshots). " +
			"A crash loses every write since the last one.",
		noLog:         inMemory + ", with no append-only file. A crash loses every write since any last snapshot.",
		noPersistence: inMemory + ", and nothing is saved (persistence: none). A crash or a restart loses everything.",
	}[persistence]
}

// Commit has nothing to do: a closed batch has been applied, and no read touches a file.
func (*Server) Commit(context.Context) error { return nil }

// Settle waits for any snapshot or rewrite of the log that a load has set off in grind's own container.
func (s *Server) Settle(ctx context.Context) error {
	for s.isLocal {
		about, err := s.info(ctx, "persistence")
		if err != nil || about["rdb_bgsave_in_progress"] != "1" && about["aof_rewrite_in_progress"] != "1" {
			return err
		}
		if err := store.Pause(ctx, 100*time.Millisecond); err != nil {
			return err
		}
	}
	return nil
}
