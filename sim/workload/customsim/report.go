package customsim

import (
	"cmp"
	"context"

	"grind/reports/result"
	"grind/service/custom"
	"grind/sim/workload"
)

// Report adds all that has been counted and audited to r, whose variants and ages are in place. It follows Simulate.
func (w *Workload) Report(ctx context.Context, r *result.Result) (err error) {
	r.Traffic = w.arrivals.Summary(w.WeeksAt(w.End))
	for i, v := range w.variants {
		out := &r.Variants[i]
		w.ReportLoaded(r, out)
		w.describe(v, out.Database)
		w.noteExpiry(r, v)
		var writes workload.Costs
		for age := range v.reads {
			writes.Merge(v.writes[age])
			workload.ReportCosts(out, age, v.reads[age], writes)
		}
		if v.period > 0 {
			out.Job = &result.Job{
				Period: v.period, Grace: v.design.Grace, Visits: v.job.Count, RowsRead: v.job.RowsRead,
				RowsWritten: v.job.RowsWritten,
				RoundTrips:  v.job.RoundTrips, LaterThanGrace: w.arrivals.LaterThan(v.design.Grace),
			}
		}
		workload.ReportTotalCost(out, w.Scenario.Measure.ReadsForEachWrite(), writes, v.job.RowsRead+v.job.RowsWritten)
		w.reportExaminedCost(out, writes, v.job)

		out.Audit = result.Audit{Basis: result.Measured, OwnAudit: &result.OwnAudit{}}
		if a := v.audit; a != nil {
			examples, failure := w.examples(v)
			out.Audit = a.Audit(result.Measured)
			out.Audit.Examples = examples
			out.Audit.OwnAudit = w.ownAudit(v)
			err = cmp.Or(err, failure)
			if ctx.Err() == nil { // a run that was stopped asks its store nothing more
				err = cmp.Or(err, w.reportCheck(ctx, v, r.Traffic, out))
			}
		}
	}
	return err
}

func (w *Workload) ownAudit(v *variant) *result.OwnAudit {
	counters := v.audit.Counters
	audit := &result.OwnAudit{GroupsWrong: counters.GroupsWrong}
	if addsUp(v.design.Expect.Op) {
		audit.Lost = &counters.Lost
		audit.Extra = &counters.Extra
	}
	for _, s := range v.audit.Suspects {
		audit.WrongPlayers = append(audit.WrongPlayers, w.source.Name(s.Player))
	}
	return audit
}

// describe shows the design as the user wrote it.
func (w *Workload) describe(v *variant, database *result.Database) {
	if database == nil { // the run was stopped first
		return
	}
	if v.prefix != "" {
		database.Settings["player_prefix"] = v.prefix
	}
	for _, step := range v.design.Schema {
		database.Schema += "\n\n" + step.String()
	}
	for i, steps := range [][]*custom.Step{v.design.Write, v.design.Read, v.design.Job} {
		for _, step := range steps {
			database.Queries = append(database.Queries, result.Query{
				For: string([]custom.Purpose{custom.Write, custom.Read, custom.Job}[i]), Text: step.String(),
			})
		}
	}
}
