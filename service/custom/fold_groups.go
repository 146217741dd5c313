package custom

// Groups returns the fold's groups in the order in which they first appeared. They are good until the next Add.
func (f *Fold) Groups() []Group { return f.groups }

// FoldOf returns a fold of some groups, each of which has only its By, Value and Rows set.
func (e *Expect) FoldOf(groups []Group) *Fold {
	f := e.NewFold()
	for _, g := range groups {
		g.key, _ = e.Key(g.By) // whose kinds were settled when it was first folded
		f.addGroup(g)
	}
	return f
}
