package reports

import (
	"slices"

	"grind/reports/result"
)

// variants is some of a result's variants, in their order.
type variants []*result.Variant

func variantsOf(r *result.Result) (all variants) {
	for i := range r.Variants {
		all = append(all, &r.Variants[i])
	}
	return all
}

func (vs variants) where(keep func(*result.Variant) bool) variants {
	return slices.DeleteFunc(slices.Clone(vs), func(v *result.Variant) bool { return !keep(v) })
}

func (vs variants) names() (names []string) {
	for _, v := range vs {
		names = append(names, v.Name)
	}
	return names
}

// isWrong reports whether the audit found a wrong player.
func isWrong(v *result.Variant) bool { return v.Audit.PlayersWrong > 0 }

// isRight reports whether a variant was audited, and was wrong neither then nor while it was timed.
func isRight(v *result.Variant) bool {
	return v.Audit.PlayersChecked > 0 && !isWrong(v) && !answersWrongly(v)
}

// isSound is what a variant must be before it is recommended, however fast it is.
func isSound(v *result.Variant) bool {
	return isRight(v) && !v.HasErrors()
}

func hasRows(v *result.Variant) bool { return v.Read.RowsPerRead != nil && *v.Read.RowsPerRead > 0 }

// designOf names a variant's design. A user's own design goes by its variant's name.
func designOf(v *result.Variant) string {
	if v.IsOwnDesign() {
		return v.Name
	}
	return v.Design
}

// byDesign returns the first variant of each design, for the figures that depend on nothing else.
func (vs variants) byDesign() (first variants) {
	for _, v := range vs {
		if !slices.ContainsFunc(first, func(other *result.Variant) bool { return other.Design == v.Design }) {
			first = append(first, v)
		}
	}
	return first
}

// drawn returns the variants that get a line each: there are only so many colours.
func (vs variants) drawn() variants { return vs[:min(len(vs), len(palette()))] }
