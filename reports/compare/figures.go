package compare

import (
	"cmp"
	"slices"

	"grind/reports/result"
)

// Figure is a number that a change can make worse, in a pair of variants. Lower is always better. The gate holds each
// to its Room, and a comparison shows each, so the two cannot disagree.
type Figure struct {
	Metric string
	// Label is the metric, with any words on how it is taken.
	Label string
	// A and B are nil where a result does not have it.
	A, B *float64
	Room Room
	// Unsteady says why it does not repeat between these two runs. It then has no Room.
	Unsteady string
	// Needed is set if the second result cannot be judged without it, and Core if the first cannot either.
	Needed, Core bool
}

// family is some metrics that repeat equally well.
type family struct {
	metrics []string
	room    func(c conditions, metric string) (_ Room, unsteady string)
	// needed is set if a run that could have these always has them.
	needed bool
}

func prefixed(prefixes []string, names ...string) (metrics []string) {
	for _, prefix := range prefixes {
		for _, name := range names {
			metrics = append(metrics, prefix+"."+name)
		}
	}
	return metrics
}

func in(prefix string, names ...string) []string { return prefixed([]string{prefix}, names...) }

func coreMetrics() []string {
	return append(in("read", "rows_per_read", "bytes_per_read", "round_trips_per_read"), "audit.players_wrong")
}

func jobMetrics() []string { return in("job", "rows_read", "rows_written", "round_trips") }

func errorMetrics() []string { return prefixed([]string{"read", "write"}, "errors", "timeouts") }

const wrongAnswers = "read.wrong_answers"

// families is the one table of what the gate holds and a comparison shows.
func families() []family {
	queries := append(in("leaderboards", "top", "rank", "around", "plays", "submission"),
		in("profiles", "profile", "encounters", "magazine")...)
	return []family{
		{errorMetrics(), errorRoom, false},
		{[]string{wrongAnswers}, wrongAnswerRoom, true},
		{[]string{"loaded.retries"}, retryRoom, false},
		{in("audit", "players_wrong", "groups_wrong", "duplicates", "ghosts", "missing_bests", "out_of_order",
			"ranks_wrong", "logs_wrong",
			"counters_wrong", "items_missing", "items_extra"), auditCountRoom, true},
		{in("audit", "xp_lost", "xp_extra", "lost", "extra"), auditAmountRoom, true},
		{[]string{"profiles.writes_refused", "curve_change.players_left_lower"}, noRoom, true},
		{[]string{"profiles.own_writes.missed"}, stalenessRoom, false},

		{slices.Concat(
			in("read", "rows_per_read", "bytes_per_read", "round_trips_per_read"),
			in("write", "rows_read_per_write", "rows_written_per_write", "bytes_per_write", "round_trips_per_write"),
			jobMetrics(),
			[]string{"cost.total"},
			prefixed(queries, "rows_per_read", "bytes_per_read", "round_trips_per_read"),
			in("leaderboards", "tombstones_per_read", "largest_partition.rows", "largest_partition.bytes",
				"largest_partition.tombstones"),
			in("leaderboards", "hottest_share", "hottest_share_at_launch"),
			[]string{"profiles.largest_document.bytes", "curve_change.rows_rewritten"},
		), countRoom, true},

		{in("check", "scans", "full_scans"), noRoom, false},
		{in("check", "largest_partition_rows", "largest_partition_bytes", "hottest_share"), keyRoom, false},
		{slices.Concat(
			// Keys are not held by themselves, since a new index raises them from 0 while it spares the documents.
			in("read", "documents_examined_per_read", "tombstones_per_read"),
			in("examined", "rows_per_read", "rows_per_write", "rows_per_job_visit"),
			[]string{"cost.examined.total"},
		), sampleRoom, false},
		{[]string{"read.files_per_read"}, fileRoom, false},
		{in("storage", "rows", "largest_partition_rows"), storedRowRoom, true},
		{[]string{"storage.disk_bytes"}, diskRoom, false},
	}
}

// Metrics lists the path of every Figure.
func Metrics() (metrics []string) {
	for _, f := range families() {
		metrics = append(metrics, f.metrics...)
	}
	return metrics
}

// Figures returns those that either variant of a pair has, at their final ages. The pair is from the results a and b.
func Figures(a, b *result.Result, p Pair) (figures []Figure) {
	c := conditions{Pair: p, a: a, b: b, inA: numbersOf(p.A), inB: numbersOf(p.B)}
	if p.A.Job != nil || p.B.Job != nil { // to have no job costs nothing
		for _, metric := range jobMetrics() {
			c.inA[metric] = cmp.Or(c.inA[metric], new(0.0))
			c.inB[metric] = cmp.Or(c.inB[metric], new(0.0))
		}
	}
	for _, family := range families() {
		for _, metric := range family.metrics {
			f := Figure{Metric: metric, Label: metric, A: c.inA[metric], B: c.inB[metric], Needed: family.needed}
			if metric == wrongAnswers && p.B.Load == nil { // nothing was timed, as on the memory store
				f.Needed = false
			}
			f.Core = slices.Contains(coreMetrics(), metric)
			if slices.Contains(errorMetrics(), metric) || metric == wrongAnswers {
				f.Label = metric + " (all ages)"
			}
			if f.A == nil && f.B == nil && !f.Core {
				continue
			}
			f.Room, f.Unsteady = family.room(c, metric)
			figures = append(figures, f)
		}
	}
	return figures
}

// numbersOf is a variant's numbers, without the zeros that mean "nothing was looked at", and with its errors at all
// ages.
func numbersOf(v *result.Variant) map[string]*float64 {
	numbers := v.Numbers()
	if v.Audit.PlayersChecked == 0 {
		numbers["audit.players_wrong"] = nil
	}
	numbers["examined.rows_per_read"] = v.Read.RowsExamined() // which results before 0.5.0 have only in its parts
	if v.Load == nil {
		numbers["loaded.retries"] = nil
	}
	numbers[wrongAnswers] = nil
	if all := v.AllAnswers(); all.AnswersChecked > 0 {
		numbers[wrongAnswers] = new(float64(all.WrongAnswers))
	}
	var read, write result.Timing
	for _, age := range append([]result.Age{v.Age}, v.Ages[:max(len(v.Ages)-1, 0)]...) {
		addFailures(&read, age.Read.Timing)
		addFailures(&write, age.Write.Timing)
	}
	for kind, timing := range map[string]result.Timing{"read": read, "write": write} {
		numbers[kind+".count"] = new(float64(timing.Count))
		numbers[kind+".errors"], numbers[kind+".timeouts"] = new(float64(timing.Errors)), new(float64(timing.Timeouts))
		if v.Load == nil {
			numbers[kind+".errors"], numbers[kind+".timeouts"] = nil, nil
		}
	}
	return numbers
}

func addFailures(total *result.Timing, t result.Timing) {
	total.Count += t.Count
	total.Errors += t.Errors
	total.Timeouts += t.Timeouts
}
