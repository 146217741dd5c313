package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"grind/reports/result"
	"grind/service/store"
)

// Basis says what was played, and which figures are simulated and which measured.
func Basis(r *result.Result) []string {
	if r.Traffic.Entries == 0 {
		return []string{"Nothing was played."}
	}
	played := fmt.Sprintf("%s Seed %d.", TrafficSummary(r.Traffic), r.Seed)
	if r.Workers != nil {
		played += fmt.Sprintf(" Played by %s, whose samples are pooled.", plural(r.Workers.Count, "worker"))
	}
	if hasFaults(r) {
		return []string{played, faultBasis(&r.Variants[0])}
	}
	return prose(played, domainOf(r).costNote(r), timingBasis(r)).Lines
}

func faultBasis(v *result.Variant) string {
	return fmt.Sprintf("Every variant played all of it at once, at %s operations a second each, on %s. "+
		"A write that failed was delivered again until it was acknowledged, "+
		"and the audit was made once the cluster had healed.",
		figure(cmp.Or(v.Load, &result.Load{}).Offered), storeName(v))
}

func timingBasis(r *result.Result) string {
	timed := variantsOf(r).where(func(v *result.Variant) bool { return v.Load != nil })
	if len(timed) == 0 {
		return untimedBasis(r)
	}
	var stores []string
	for _, v := range timed {
		onSameStore := timed.where(func(other *result.Variant) bool { return storeName(other) == storeName(v) })
		if onSameStore[0] == v {
			stores = append(stores, storeBasis(onSameStore))
		}
	}
	return fmt.Sprintf("Rows are %s. Read latency is measured at %s operations a second %s. The audit is %s.",
		domainOf(r).rowsNote(), figure(timed[0].Load.Offered), strings.Join(stores, "; and "), timed[0].Audit.Basis)
}

func untimedBasis(r *result.Result) string {
	audited := variantsOf(r).where(func(v *result.Variant) bool { return v.Audit.Basis == result.Measured })
	switch {
	case rowBasis(r) == result.Measured:
		return ""
	case len(audited) > 0:
		return "Rows are simulated, and nothing was timed. The audit is measured, on " + storeName(audited[0]) + "."
	}
	return "Every figure in the table is simulated, by the designs' own code on the memory store."
}

// rowBasis says how a run's rows were counted.
func rowBasis(r *result.Result) result.Basis {
	if len(r.Variants) == 0 {
		return result.Simulated
	}
	return r.Variants[0].RowBasis()
}

func storeName(v *result.Variant) string {
	if v.Database != nil && v.Store != store.Embedded {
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
