package threshold

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"grind/reports/result"
)

// Metrics lists the path of every number in a variant of result.json.
func Metrics() []string { return slices.Sorted(maps.Keys(new(result.Variant).Numbers())) }

var timedMetric = regexp.MustCompile(`^(read|write)\.(count|errors|timeouts|\w+_ms\.\w+)$|^load\.`)

var answerMetric = regexp.MustCompile(`^read\.(\w+_answers|answers_checked|wrong_during_writes)$`)

var latencyMetric = regexp.MustCompile(`^(read|write)\.(latency|service)_ms\.`)

// mostLeftOut is the share of failures beyond which the rest say nothing of a latency.
const mostLeftOut = 0.01

// dependsOnPace reports whether a metric comes from the timed window. The others are the same at any rate.
func dependsOnPace(metric string) bool { return timedMetric.MatchString(metric) }

// lacksSamples catches the zeros that mean "nothing was looked at", such as no errors in no operations.
func lacksSamples(v *result.Variant, metric string) bool {
	switch section, _, _ := strings.Cut(metric, "."); {
	case section == "audit":
		return v.Audit.PlayersChecked == 0
	case answerMetric.MatchString(metric):
		all := v.AllAnswers()
		return all.AnswersChecked == all.UnjudgedAnswers
	case section == "read" && dependsOnPace(metric):
		return v.Read.Count == 0
	case section == "write" && dependsOnPace(metric):
		return v.Write.Count == 0
	}
	return false
}

// reading is one figure of a variant, with what limits its use.
type reading struct {
	value *float64
	// behind is the side that could not keep the rate, for a figure that goes by the rate.
	behind string
	// atLeast is set for a limit that was not the store's own.
	atLeast bool
	// leftOut is the share of operations that failed, and so are not in a latency.
	leftOut float64
	// floor is the least that the figure would have been, had the generator kept up. It is nil if that is unknown.
	floor *float64
}

func read(v *result.Variant, metric string) (r reading) {
	if !lacksSamples(v, metric) {
		r.value = v.Numbers()[metric]
	}
	if r.value != nil && answerMetric.MatchString(metric) { // a wrong answer is as bad at one age as at another
		r.value = (&result.Variant{Age: result.Age{Read: result.Read{Answers: new(v.AllAnswers())}}}).Numbers()[metric]
	}
	if v.Load != nil && dependsOnPace(metric) {
		r.behind = v.Load.Behind
	}
	if kind := latencyMetric.FindStringSubmatch(metric); kind != nil && v.UnderFaults == nil {
		t := map[string]result.Timing{"read": v.Read.Timing, "write": v.Write.Timing}[kind[1]]
		r.leftOut = float64(t.Errors-t.Timeouts) / float64(max(t.Count, 1))
	}
	if r.behind == "generator" {
		r.floor = floorOf(v, metric)
	}
	r.atLeast = metric == "saturation.per_second" && v.Saturation != nil && v.Saturation.IsLowerBound()
	return r
}

var failureMetric = regexp.MustCompile(`^(read|write)\.(errors|timeouts)$`)

// floorOf finds what a generator that fell behind has not caused: failures, and the time that the target took to
// answer.
func floorOf(v *result.Variant, metric string) *float64 {
	switch {
	case failureMetric.MatchString(metric):
		return v.Numbers()[metric]
		// a generator that lacks CPU stretches service times too
	case latencyMetric.MatchString(metric) && v.Load.WorkersNeeded > 0:
		return v.Numbers()[strings.Replace(metric, ".latency_ms.", ".service_ms.", 1)]
	}
	return nil
}
