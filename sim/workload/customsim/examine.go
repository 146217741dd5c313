package customsim

import (
	"context"

	"grind/reports/result"
	"grind/service/custom"
	"grind/service/meter"
	"grind/service/store"
	"grind/sim/traffic"
	"grind/sim/workload"
)

// examinedChanges is how many writes, and how many visits of the job, a store is asked about.
// Each may be many statements.
const examinedChanges = 25

// ExamineWrites is like Examine. Each write is a recent delivery under a new id, and its statements that change data
// are not sent.
func (w *Workload) ExamineWrites(ctx context.Context, stored int) (store.ReadCost, int64, error) {
	v := w.variants[stored]
	return w.examineSteps(ctx, v, v.design.Write, func(about *traffic.Addressed) *custom.Call {
		call := w.writeCall(v, about.Player, &about.Delivery)
		call.Now = w.timedReadAt(v, about.Player)
		call.Repeat = false
		scramble(call.Event, "examined")
		return call
	})
}

// ExamineJob is like ExamineWrites, for the next visit to players who have had a recent delivery.
func (w *Workload) ExamineJob(ctx context.Context, stored int) (store.ReadCost, int64, error) {
	v := w.variants[stored]
	if v.period == 0 {
		return store.ReadCost{}, 0, nil
	}
	return w.examineSteps(ctx, v, v.design.Job, func(about *traffic.Addressed) *custom.Call {
		return w.call(v, about.Player, w.timedReadAt(v, about.Player).Next(v.period))
	})
}

func (w *Workload) examineSteps(
	ctx context.Context, v *variant, steps []*custom.Step, callAbout func(*traffic.Addressed) *custom.Call,
) (cost store.ReadCost, calls int64, err error) {
	cost, err = v.Backend.Database.(custom.Database).ExamineOwn(ctx, v.Slot, func(ctx context.Context) error {
		_, err := w.ReadSome(func(about *traffic.Addressed, _ int) error {
			if calls == examinedChanges {
				return nil
			}
			calls++
			return v.design.Run(ctx, steps, callAbout(about), new(meter.Usage), nil)
		})
		return err
	})
	return cost, calls, err
}

// reportExaminedCost follows ReportTotalCost. A write or a job has examined at least the rows that came back to it.
func (w *Workload) reportExaminedCost(out *result.Variant, writes, job workload.Costs) {
	examined := out.Ages[len(out.Ages)-1].Examined
	if out.Cost == nil || examined == nil || examined.PerRead == nil {
		return
	}
	perDelivery := func(counted workload.Costs, examinedEach *float64) float64 {
		read := float64(counted.RowsRead)
		if examinedEach != nil {
			read = max(read, *examinedEach*float64(counted.Count))
		}
		return (read + float64(counted.RowsWritten)) / float64(writes.Count)
	}
	cost := result.ExaminedCost{
		Reads: *examined.PerRead * w.Scenario.Measure.ReadsForEachWrite(),
		Write: perDelivery(writes, examined.PerWrite),
		Job:   perDelivery(job, examined.PerJobVisit),
	}
	cost.Total = cost.Reads + cost.Write + cost.Job
	out.Cost.Examined = &cost
}
