package compare_test

import (
	"slices"
	"strings"
	"testing"

	"grind/reports/compare"
	"grind/reports/result"
)

func TestEveryFigureIsInAResult(t *testing.T) {
	numbers := new(result.Variant).Numbers()
	for _, metric := range compare.Metrics() {
		if _, exists := numbers[metric]; !exists {
			t.Errorf("no result has %s", metric)
		}
	}
}

func TestEveryCountOfTheAuditIsAFigure(t *testing.T) {
	for metric := range new(result.Variant).Numbers() {
		if strings.HasPrefix(metric, "audit.") && !strings.HasSuffix(metric, "_checked") &&
			!slices.Contains(compare.Metrics(), metric) {
			t.Errorf("the gate does not hold %s", metric)
		}
	}
}
