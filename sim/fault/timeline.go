package fault

import (
	"cmp"
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/stat"

	"grind/reports/result"
)

const (
	// A variant has recovered once a whole second's operations succeed, each within slowAfter.
	calmNeeded, slowAfter = time.Second, 500 * time.Millisecond
	mostPoints            = 600
)

// timeline files each operation under the moment that it was due.
func (p *player) timeline(faults []result.Fault) *result.UnderFaults {
	script := p.stage.Script
	fared := &result.UnderFaults{Redeliveries: p.redeliveries.Load(), JobVisitsFailed: p.scheduler.failures.Load()}
	width := int(math.Ceil(script.rate * math.Ceil(script.Lasts().Seconds()/mostPoints)))
	for from := 0; from < len(p.outcomes); from += width {
		point := result.Point{At: script.due(from).Seconds()}
		var millis []float64
		for _, o := range p.outcomes[from:min(from+width, len(p.outcomes))] {
			point.Operations++
			if o.failed || !o.made {
				point.Errors++
			}
			if o.made && (!o.failed || o.latency >= attemptTimeout) { // as everywhere, a quick failure is no latency
				millis = append(millis, o.latency.Seconds()*1000)
			}
		}
		slices.Sort(millis)
		if len(millis) > 0 {
			point.P50 = new(stat.Quantile(0.5, stat.Empirical, millis, nil))
			point.P99 = new(stat.Quantile(0.99, stat.Empirical, millis, nil))
		}
		fared.Timeline = append(fared.Timeline, point)
	}
	for _, f := range faults {
		fared.Recoveries = append(fared.Recoveries, p.recovery(f.Ended))
	}
	if len(faults) > 0 && !slices.Contains(fared.Recoveries, nil) {
		fared.LongestRecovery = slices.MaxFunc(fared.Recoveries, func(a, b *float64) int { return cmp.Compare(*a, *b) })
	}
	return fared
}

// recovery is how many seconds after a moment the first calm began, or nil if the traffic ended first.
func (p *player) recovery(after float64) *float64 {
	script := p.stage.Script
	first := int(math.Ceil(after * script.rate))
	for from, op := first, first; op < len(p.outcomes); op++ {
		if o := p.outcomes[op]; !o.made || o.failed || o.latency > slowAfter {
			from = op + 1
		} else if script.due(op+1-from) >= calmNeeded {
			return new(script.due(from - first).Seconds())
		}
	}
	return nil
}
