package result

// IsOwnDesign reports whether a variant is a design of the user's own, and not a built-in one.
func (v *Variant) IsOwnDesign() bool { return v.Audit.OwnAudit != nil }

// RowBasis says how a variant's rows, bytes and round trips were counted. Only a built-in design can be simulated.
func (v *Variant) RowBasis() Basis {
	if v.IsOwnDesign() {
		return Measured
	}
	return Simulated
}
