package reports

import (
	"cmp"
	"fmt"
	"slices"

	"grind/reports/result"
)

// timingWarnings says where a variant's requests did not go as they were scheduled.
func timingWarnings(v *result.Variant, all variants) (warnings []string) {
	if retries := v.Loaded.Retries; retries > 0 {
		warnings = append(warnings, fmt.Sprintf("%s: %s while nothing was being timed, the first after: %s",
			v.Name, plural(retries, "retry"), v.Loaded.FirstRetried))
	}
	sharesStore := len(all.where(func(other *result.Variant) bool { return other.Store == v.Store })) > 1
	for _, a := range v.Ages {
		at := fmt.Sprintf("%s at %s", v.Name, age(a.Weeks))
		if l := a.Load; l != nil && len(l.Stalls) > 0 {
			warnings = append(warnings, at+": "+stallRemark(l.Stalls, sharesStore))
		}
		if l := a.Load; l != nil && l.Behind != "" {
			warnings = append(warnings, at+": "+behindRemark(l))
		}
		if failed := a.Failed(); failed > 0 {
			warnings = append(warnings, fmt.Sprintf("%s: %s failed, the first with: %s",
				at, plural(failed, "operation"), cmp.Or(a.Read.FirstError, a.Write.FirstError)))
		}
	}
	return warnings
}

func stallRemark(stalls []result.Stall, sharesStore bool) string {
	longest := slices.MaxFunc(stalls, func(a, b result.Stall) int { return cmp.Compare(a.Seconds, b.Seconds) })
	remark := fmt.Sprintf("a stall of %s s began %s s into the timing, in which no request was answered.",
		figure(longest.Seconds), figure(longest.At))
	if len(stalls) > 1 {
		remark += fmt.Sprintf(" result.json lists %s more.", count(int64(len(stalls)-1)))
	}
	remark += " The latencies include the wait."
	if sharesStore {
		remark += " Other variants share this store, so it may only have been this one's turn: run again to see."
	}
	return remark
}

func behindRemark(l *result.Load) string {
	remark := fmt.Sprintf("the %s fell behind: %s a second offered, %s achieved, %s unsent", l.Behind,
		figure(l.Offered), figure(l.Achieved), count(l.Unsent))
	if l.SendLateness != nil {
		remark += fmt.Sprintf(", sent %s ms late at p99", figure(l.SendLateness.P99))
	}
	if l.WorkersNeeded > 0 {
		return fmt.Sprintf("%s. The target did not slow down, but grind had too few requests in flight for that "+
			"rate: set measure.workers to %d.", remark, l.WorkersNeeded)
	}
	return remark + "."
}
