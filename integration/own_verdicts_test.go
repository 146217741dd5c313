//go:build databases

package integration

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"grind/input"
	"grind/reports"
	"grind/reports/result"
	"grind/scenarios"
	"grind/sim"
	"grind/units"
)

// runNamedVerdicts plays a file whose variants' names begin with what the audit must find: right, or a cause.
func runNamedVerdicts(t *testing.T, path string, players units.Count) map[string]result.Variant {
	t.Helper()
	byName := map[string]result.Variant{}
	for _, v := range runFile(t, path, players).Variants {
		found, story := "right", ""
		if v.Audit.PlayersWrong > 0 {
			found = string(v.Audit.Examples[0].Cause)
			story = reports.Explain(v.Audit.Examples[0])
		}
		if !strings.HasPrefix(v.Name, found+".") {
			t.Errorf("%s is found to be %s. %s", v.Name, found, story)
		}
		byName[v.Name] = v
	}
	return byName
}

func TestRowsExpireByTheTrafficsClock(t *testing.T) {
	found := runNamedVerdicts(t, "testdata/expiry.yaml", 10)
	// The two stores come to it in different ways, and must agree.
	for _, pair := range [][2]string{
		{"expired.literal", "expired.modified"}, {"expired-receipt.cql", "expired-receipt.insert"},
		{"expired-receipt.cql", "expired-receipt.upsert"},
	} {
		one, other := found[pair[0]], found[pair[1]]
		if *one.Audit.Lost != *other.Audit.Lost || *one.Audit.Extra != *other.Audit.Extra ||
			*one.Read.RowsPerRead != *other.Read.RowsPerRead {
			t.Errorf("%s has %+v, and %s %+v", one.Name, one.Audit.OwnAudit, other.Name, other.Audit.OwnAudit)
		}
	}
	// Reads find about one day's rows of 14, and MongoDB no longer holds the rest.
	kept := found["right.ninety-days"].Read
	onCQL := found["expired.literal"].Read
	onMongo := found["expired.modified"].Read
	if *onCQL.RowsPerRead > *kept.RowsPerRead/5 || *onCQL.ServerRowsPerRead > *kept.ServerRowsPerRead/3 ||
		*onMongo.DocumentsExaminedPerRead > *kept.DocumentsExaminedPerRead/3 {
		t.Errorf("with a TTL, reads cost %+v and %+v, and without %+v", onCQL, onMongo, kept)
	}
}

func TestAnExpiryThatIsMeantIsRight(t *testing.T) {
	found := runNamedVerdicts(t, "testdata/window.yaml", 10)
	if exact, late := found["right.life-left"].Read,
		found["right.from-arrival"].Read; *late.RowsPerRead <= *exact.RowsPerRead {
		t.Errorf("no late message outlived its window, so the traffic tests too little")
	}
}

func TestSoundDesignsInUnusualSpellingsAreRight(t *testing.T) {
	runNamedVerdicts(t, "testdata/spellings.yaml", 6)
}

func TestOnlyTheRoundingOfAColumnIsAllowed(t *testing.T) {
	runNamedVerdicts(t, "testdata/fractions.yaml", 6)
}

func TestWhatCannotBePlayedTrulyIsRefused(t *testing.T) {
	for _, c := range []struct{ file, variant, old, new, refusal string }{
		{
			"window", "right.expires-at", "Seconds: 0}]}]",
			"Seconds: 0}]}, {create: shown, viewOn: moves, pipeline: []}]", "a view would show",
		},
		{"window", "right.expires-at", "Seconds: 0}", "Seconds: -1}", "refuses this"},
		{"spellings", "right.extended", "0123456789abcdef01234567", "abc", "is not valid Extended JSON"},
	} {
		s, err := onShared(t, "testdata/"+c.file+".yaml", 3, c.old, c.new)
		must(t, err)
		s.Variants = slices.DeleteFunc(s.Variants, func(v scenarios.Variant) bool { return v.Name != c.variant })
		if _, err := sim.Run(t.Context(), s, sim.Options{}); !input.IsBad(err) ||
			!strings.Contains(fmt.Sprint(err), c.refusal) {
			t.Errorf("%s: %v", c.new, err)
		}
	}
}
