package workload

import "grind/units"

// WindowSpan bounds what the workers of a domain without jobs may be writing now. Every delivery before from has been
// loaded, and none from end on has been made.
func (f *Feed) WindowSpan() (from, end units.Time) {
	switch {
	case f.window == nil: // the traffic is played live
		return units.Beginning, units.Forever
	case f.window.end == f.End: // a kept dataset may have some deliveries from after the end
		return f.window.from, units.Forever
	}
	return f.window.from, f.window.end
}
