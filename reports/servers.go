package reports

import (
	"slices"
	"strings"

	"grind/reports/result"
	"grind/service/store"
	"grind/service/store/drivers"
)

const storeCaption = "What the store says of one read (from up to 100 examined), and the size of one copy of the data:"

func isOnServer(v *result.Variant) bool {
	address := store.Address(v.Store)
	return v.Database != nil && address.IsServer() && !address.IsService()
}

// serverWarnings lists what makes a server's figures less than they seem.
func serverWarnings(r *result.Result) (warnings []string) {
	onServers := variantsOf(r).where(isOnServer)
	unflushed := onServers.where(func(v *result.Variant) bool {
		return slices.ContainsFunc(v.Ages, func(a result.Age) bool { return a.Storage != nil && !a.Storage.Flushed })
	})
	if len(unflushed) > 0 {
		warnings = append(warnings,
			"grind could not flush the server of "+list(unflushed.names())+" between weeks of history, "+
				"so reads may have come from memory or from fewer files than in production, "+
				"and the size on disk is unknown.")
	}
	warnings = append(warnings, scanWarnings(r, onServers)...)
	for _, d := range drivers.All() {
		// The version tells stores apart that share a kind of URL.
		isThisStore := func(v *result.Variant) bool { return strings.HasPrefix(v.Database.Version, d.Title) }
		if d.TimingCaveat != "" && slices.ContainsFunc(onServers, isThisStore) {
			warnings = append(warnings, d.TimingCaveat)
		}
	}
	if r.Dataset != nil && r.Dataset.Reused {
		warnings = append(warnings, "an earlier run loaded the rows, so only the final age was timed, "+
			"and the loading time and the sizes are that run's.")
	}
	return warnings
}

// Kept says how to use, and how to remove, rows that were left on their servers.
func Kept(r *result.Result) []string {
	if r.Dataset == nil {
		return nil
	}
	return []string{
		"The rows are kept. Use them again with: --reuse " + r.Dataset.Name,
		"Remove them with: " + strings.Join(r.Dataset.Remove, "\n  "),
	}
}
