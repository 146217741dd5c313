package reports

import (
	"cmp"
	"fmt"
	"slices"

	"grind/reports/result"
)

// Warnings lists what makes a figure less than it seems.
func Warnings(r *result.Result) []string {
	all := variantsOf(r)
	d := domainOf(r)
	warnings := slices.Concat(r.Notes, serverWarnings(r), shortOfWrites(r))
	for _, v := range all {
		if wasOnlyLucky(v) && !d.showsRisks(r) {
			warnings = append(warnings,
				fmt.Sprintf("%s was right on this traffic, but can go wrong: %s.", v.Name, v.Risk))
		}
		warnings = slices.Concat(warnings, answerWarnings(v), d.warnings(v))
		if v.UnderFaults == nil { // under faults errors and stalls are expected, and are in the table
			warnings = append(warnings, timingWarnings(v, all)...)
		}
	}
	return warnings
}

// wasOnlyLucky reports whether a variant with a known weakness gave no wrong answer.
func wasOnlyLucky(v *result.Variant) bool {
	rightUnderFaults := v.UnderFaults != nil && isRight(v)
	return v.Risk != "" && (isSound(v) || rightUnderFaults)
}

// shortOfWrites says if the traffic had too few writes for the mix that was asked for. All variants have the same ones.
func shortOfWrites(r *result.Result) []string {
	settings, err := r.Settings()
	if err != nil {
		return nil
	}
	for _, v := range r.Variants {
		if v.Load == nil || v.Load.Unsent > 0 || v.UnderFaults != nil {
			continue
		}
		wanted := float64(v.Read.Count+v.Write.Count) / (1 + settings.Measure.ReadsPerWrite)
		if wanted >= 100 && float64(v.Write.Count) < 0.75*wanted {
			return []string{fmt.Sprintf("the players had %s left to time, and reads took the place of the other %s: "+
				"play more players, or a shorter duration.",
				plural(v.Write.Count, "write"), count(int64(wanted)-v.Write.Count))}
		}
	}
	return nil
}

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
