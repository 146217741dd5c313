package xp

// NewRollupSafeWithBudget lets a test reach the long searches and the job's rests with a handful of grants.
func NewRollupSafeWithBudget(
	s Settings, freeCheckpoints int, checkpointsPerGrant float64, jobRowsPerDelivery int,
) Design {
	design := newRollupSafe(s)
	design.budget = rowBudget{freeCheckpoints, checkpointsPerGrant, jobRowsPerDelivery, jobRowsPerDelivery}
	return design
}
