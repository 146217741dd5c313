package result

// Examined is how many rows a store says that it looked through, on average over a sample. On MongoDB that is the
// larger of index keys and documents. A figure is null if the store did not say. Writes and jobs are examined
// only in a user's own design, since a built-in's go by keys that nobody can drop, and are counted exactly.
type Examined struct {
	PerRead     *float64 `json:"rows_per_read"`
	PerWrite    *float64 `json:"rows_per_write"`
	PerJobVisit *float64 `json:"rows_per_job_visit"`
}

// ExaminedCost is a Cost that counts the rows examined in place of those that came back.
type ExaminedCost struct {
	Reads float64 `json:"reads"`
	Write float64 `json:"write"`
	Job   float64 `json:"job"`
	Total float64 `json:"total"`
}

// Check is what `grind check` finds in the statements of a user's own design on a database.
type Check struct {
	// Scans counts the statements that look through more than they return, and FullScans those that look through every
	// player's rows.
	Scans     int64 `json:"scans"`
	FullScans int64 `json:"full_scans"`
	// These come from following the keys of the writes, and are null if none can be followed. On MongoDB a partition
	// is a document, and its rows are the events appended to it. Bytes are those of the values.
	LargestPartitionRows  *int64 `json:"largest_partition_rows"`
	LargestPartitionBytes *int64 `json:"largest_partition_bytes"`
	// HottestShare is that of all deliveries which go to the busiest partition.
	// One partition's time buckets count as one.
	HottestShare *float64 `json:"hottest_share"`
	Warnings     []string `json:"warnings,omitempty"`
}

// RowsExamined is how many the store looked through for one read, or nil if it did not say.
func (r *Read) RowsExamined() *float64 {
	return MostOf(r.ServerRowsPerRead, r.KeysExaminedPerRead, r.DocumentsExaminedPerRead)
}

// MostOf returns the highest of the figures that are known, or nil.
func MostOf[Number int64 | float64](figures ...*Number) (most *Number) {
	for _, figure := range figures {
		if figure != nil && (most == nil || *figure > *most) {
			most = figure
		}
	}
	return most
}
