package cql

import "fmt"

// durability says what an acknowledgement is worth. grind does not read the server's commitlog_sync.
func durability(consistency string, copies int) string {
	return fmt.Sprintf("A write is acknowledged at %s, with replication %d. By default the commit log is synced to "+
		"disk "+
		"every 10 s, so a power cut of every node that has a write can lose it.", consistency, copies)
}
