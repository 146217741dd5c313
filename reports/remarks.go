package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"grind/reports/result"
)

// Basis says what was played, and which figures are simulated and which measured.
func Basis(r *result.Result) []string {
	t, all := r.Traffic, variantsOf(r)
	if t.Entries == 0 {
		return []string{"Nothing was played."}
	}
	lines := []string{fmt.Sprintf("%s Seed %d.", TrafficSummary(t), r.Seed)}
	if w := r.Workers; w != nil {
		lines[0] += fmt.Sprintf(" Played by %s, whose samples are pooled.", plural(w.Count, "worker"))
	}
	switch {
	case hasFaults(all):
		return append(lines, fmt.Sprintf("Every variant played all of it at once, at %s operations a second each, "+
			"on %s. A write that failed was delivered again until it was acknowledged, "+
			"and the audit was made once the cluster had healed.", figure(cmp.Or(all[0].Load, &result.Load{}).Offered),
			storeName(all[0])))
	case isLeaderboards(all):
		lines = append(lines, "Total cost is the rows read and written for each delivery: "+
			"its share of reads and its write. A ghost is an entry that is not its player's best.")
	case r.CurveChange == nil && !isProfiles(all):
		lines = append(lines,
			"Total cost is the rows read and written for each delivery: its share of reads, its write and the job.")
	}

	timed := all.where(func(v *result.Variant) bool { return v.Load != nil })
	if audited := all.where(func(v *result.Variant) bool {
		return v.Audit.Basis == result.Measured
	}); len(timed) == 0 && isOwn(all) {
		return lines
	} else if len(timed) == 0 && len(audited) > 0 {
		return append(lines,
			"Rows are simulated, and nothing was timed. The audit is measured, on "+storeName(audited[0])+".")
	} else if len(timed) == 0 {
		return append(lines, "Every figure in the table is simulated, by the designs' own code on the memory store.")
	}
	var stores []string
	for _, v := range timed {
		if text := storeBasis(timed.where(func(other *result.Variant) bool {
			return storeName(other) == storeName(v)
		})); !slices.Contains(stores, text) {
			stores = append(stores, text)
		}
	}
	counted := "simulated, and exact"
	if isLeaderboards(all) || isProfiles(all) {
		counted = "simulated, over a sample of the last day's reads"
	} else if isOwn(all) {
		counted = "those that came back, for up to 1,000 players in the last day or period"
	}
	return append(lines,
		fmt.Sprintf("Rows are %s. Read latency is measured at %s operations a second %s. The audit is %s.",
			counted, figure(timed[0].Load.Offered), strings.Join(stores, "; and "), timed[0].Audit.Basis))
}

func storeName(v *result.Variant) string {
	if v.Database != nil && v.Store != "embedded" {
		return v.Database.Version
	}
	return "the " + v.Store + " store"
}

func storeBasis(onOneStore variants) string {
	known := onOneStore.where(func(v *result.Variant) bool { return v.Storage != nil && v.Storage.DiskBytes != nil })
	if len(known) == 0 {
		return "on " + storeName(onOneStore[0])
	}
	largest := slices.MaxFunc(known, func(a, b *result.Variant) int {
		return cmp.Compare(*a.Storage.DiskBytes, *b.Storage.DiskBytes)
	})
	text := fmt.Sprintf("on %s, with up to %s of flushed data", storeName(largest), size(*largest.Storage.DiskBytes))
	if largest.Storage.ShareOfRAM != nil {
		text += " (" + share(largest.Storage.ShareOfRAM) + " of RAM)"
	}
	return text
}

// Alert is advice on watching lateness in production, for a run that compares graces.
func Alert(r *result.Result) string {
	if r.Partial || !isGraceSweep(variantsOf(r)) {
		return ""
	}
	return lateness(r.Traffic.Lateness) +
		" A rollup with a grace can lose only a message that is later than its grace, " +
		"so alert on the first such message; \"later than grace\" is how often that alert would fire."
}

func lateness(l result.Lateness) string {
	return fmt.Sprintf("Of all messages, 99%% arrive within about %s, 99.9%% within %s, "+
		"99.99%% within %s and the last after %s.",
		roughly(l.P99), roughly(l.P999), roughly(l.P9999), roughly(l.Max))
}

// Warnings lists what makes a figure less than it seems.
func Warnings(r *result.Result) []string {
	warnings := slices.Concat(r.Notes, serverWarnings(r))
	if settings, err := r.Settings(); err == nil && len(r.Variants) > 0 {
		warnings = append(warnings, shortOfWrites(variantsOf(r), settings.Measure.ReadsPerWrite)...)
	}
	for _, v := range r.Variants {
		if v.Risk != "" && (isSound(&v) || v.UnderFaults != nil && v.Audit.PlayersChecked > 0 && !isWrong(&v)) &&
			!isGraceSweep(variantsOf(r)) {
			warnings = append(warnings,
				fmt.Sprintf("%s wronged nobody on this traffic, but it can: %s.", v.Name, v.Risk))
		}
		if l := v.Leaderboards; v.Store == "embedded" && l != nil && l.TombstonesPerRead != nil &&
			*l.TombstonesPerRead > *cmp.Or(v.Read.RowsPerRead, new(0.0))/10 {
			warnings = append(warnings, v.Name+": the embedded store purges tombstones at once, "+
				"so its latency has none of those that Cassandra would read.")
		}
		if v.UnderFaults == nil { // under faults errors and stalls are expected, and are in the table
			warnings = append(warnings, timingWarnings(&v, variantsOf(r))...)
		}
	}
	return warnings
}

// shortOfWrites goes by one variant, since all have the same.
func shortOfWrites(all variants, readsPerWrite float64) []string {
	for _, v := range all.where(func(v *result.Variant) bool {
		return v.Load != nil && v.Load.Unsent == 0 && v.UnderFaults == nil
	}) {
		if wanted := float64(v.Read.Count+v.Write.Count) / (1 + readsPerWrite); wanted >= 100 &&
			float64(v.Write.Count) < 0.75*wanted {
			return []string{fmt.Sprintf("the players had %s left to time, and reads took the place of the other %s: "+
				"play more players, or a shorter duration.",
				plural(v.Write.Count, "write"), count(int64(wanted)-v.Write.Count))}
		}
	}
	return nil
}
