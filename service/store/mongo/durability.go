package mongo

import "fmt"

// durability says what an acknowledgement is worth. journal is the URL's, or nil.
func durability(writeConcern string, journal *bool) string {
	switch {
	case writeConcern == "majority" && (journal == nil || *journal):
		return "A write is acknowledged once a majority of the nodes have synced it to their journals, " +
			"unless the server's writeConcernMajorityJournalDefault is off. A crash loses none."
	case journal != nil && *journal:
		return fmt.Sprintf("A write is acknowledged once it is synced to the journal (write concern %s). "+
			"An election may still roll back one that a majority lacks.", writeConcern)
	}
	return fmt.Sprintf("A write is acknowledged from memory (write concern %s). "+
		"A crash loses those since the journal was last synced, by default up to 100 ms before.", writeConcern)
}
