package plan

import (
	"cmp"
	"fmt"
	"math"

	"grind/reports/result"
	"grind/service/store"
	"grind/service/store/drivers"
)

func known[Number int64 | float64](n *Number) float64 {
	if n == nil {
		return 0
	}
	return float64(*n)
}

// costs is what one variant was found to cost, made ready to scale.
type costs struct {
	*result.Variant
	sizing store.Sizing
	scaling
	played turnover
	// rows a read, bytes of one copy a player, and rows in the largest partition: all for the plan's own players.
	rows, disk, partition line
	// work is a read's, in rows, and timedWork that of the run's.
	// writeRows is those that a write reads, and timedWriteRows in the run.
	work, writeRows, timedWriteRows line
	// Seconds of CPU on each copy that takes part, at the run's final age.
	read, write, visit float64
	timedWork          float64
	// visitRows is those that the store examines in a visit of the job, if it says.
	visitRows line
	// How far CPU and disk may be out, as factors.
	cpuSpread, diskSpread Range
	// busy is the share of its cores that the machine had in use at the highest rate that held.
	busy            float64
	visitsPerPeriod float64 // for each player
	readsPerWrite   float64
	figures         []Figure
}

func (c *costs) note(name string, value float64, unit string, basis result.Basis, source string) {
	c.figures = append(c.figures, Figure{name, value, unit, basis, source})
}

// copies is how many copies the measured server kept.
func (c *costs) copies() float64 {
	_, copies := c.sizing.Measured(c.Database.Settings)
	return copies
}

// readers is how many of so many copies answer a read.
func (c *costs) readers(copies float64) float64 { return c.sizing.Readers(c.Database.Settings, copies) }

// sharingWork is how many of so many nodes or copies count towards a cluster's size. A shard is sized by its primary
// alone.
func (c *costs) sharingWork(count float64) float64 {
	if c.sizing.Sharding != nil {
		return 1
	}
	return count
}

// costsOf takes a variant that refusal has nothing against.
// activity is the plan's entries a player, over those of the run's while they played.
func costsOf(r *result.Result, v *result.Variant, in Inputs, played turnover, activity, readsPerWrite float64) *costs {
	c := &costs{
		Variant: v, sizing: *drivers.Of(store.Address(v.Store)).Sizing, played: played, busy: 1,
		readsPerWrite: readsPerWrite, scaling: scalingOf(r, v),
	}
	crowd := float64(in.Players) / float64(r.Traffic.Players)
	c.scaleRows(activity, crowd)
	c.scaleDisk(r, activity)
	c.takeCPU(r, in)
	if job := v.Job; job != nil && job.Visits > 0 {
		weeks := played.ofEveryone(r.Traffic.Weeks)
		periods := weeks * float64(week) / job.Period.Std().Seconds()
		c.visitsPerPeriod = float64(job.Visits) / float64(r.Traffic.Players) / periods
		c.note("job visits", c.visitsPerPeriod, "a player a period", result.Simulated, "counted over the whole run")
		c.visitsPerPeriod = min(c.visitsPerPeriod*max(activity, 1), in.Entries*weeks/periods, 1)
		trips := float64(job.RoundTrips) / float64(job.Visits)
		c.visit = trips * (c.read*c.readers(float64(in.Replication)) +
			c.write*c.writers(in)) / (known(v.Read.RoundTripsPerRead) + known(v.Write.RoundTripsPerWrite))
		c.note("CPU a visit", 1e6*c.visit, "µs", result.Assumed,
			fmt.Sprintf("%.3g round trips, each as dear as those of a read and a write", trips))
	}
	return c
}

// writers is how many copies' work a write takes out of the same cores.
func (c *costs) writers(in Inputs) float64 { return c.sharingWork(float64(in.Replication)) }

func (c *costs) scaleRows(activity, crowd float64) {
	counted := c.RowBasis()
	scale := func(l line) line {
		if l.slope > 0 || c.Job != nil { // otherwise a busier player has no more of it
			l = l.times(activity)
		}
		if c.sharesRows {
			l = l.times(crowd)
		}
		return l
	}
	readers := c.played.ofAccounts
	if c.countsRecentReads {
		readers = c.played.ofPlaying
	}
	rows := func(a *result.Age) float64 { return known(a.Read.RowsPerRead) }
	ran, _ := fitTrend(c.Variant, readers, rows)
	c.note("rows a read", rows(&c.Age), "", counted, fmt.Sprintf("at %.3g weeks", c.Weeks))
	c.note("their growth", ran.slope, "a week", counted, "between the last two ages")
	c.rows = scale(ran)
	if c.sizing.HasPartitions {
		largest, _ := fitTrend(c.Variant, ofOldest, func(a *result.Age) float64 {
			return float64(cmp.Or(a.Storage, &result.Storage{}).LargestPartitionRows)
		})
		c.partition = scale(largest)
	}
	// The count is an average since the start, and so half of the latest write's, where that grows.
	written, _ := fitTrend(c.Variant, c.played.ofPlaying, func(a *result.Age) float64 {
		return known(a.Write.RowsReadPerWrite)
	})
	if written.slope > 0 {
		written = line{written.at + written.slope*written.weeks, written.weeks, 2 * written.slope}
		c.note("rows that a write reads", written.at, "", result.Projected,
			fmt.Sprintf("at %.3g weeks, from the average since the start", c.Weeks))
	}
	perWrite := func(a *result.Age) *float64 { return examinedAt(a).PerWrite }
	if l, isKnown := c.examined("a write", perWrite); isKnown && l.at > written.at {
		written = l
	}
	c.writeRows = scale(written)
	c.timedWriteRows = written
	perVisit := func(a *result.Age) *float64 { return examinedAt(a).PerJobVisit }
	if l, isKnown := c.examined("a job visit", perVisit); isKnown {
		c.visitRows = scale(l)
	}

	// A read's work goes by the rows that the store examined, or else by those that came back, unless its bytes grow
	// faster, as those of one document do.
	c.work = c.rows
	c.timedWork = rows(&c.Age)
	rowGrowth := ran.slope / ran.at
	if l, isKnown := c.examined("a read", func(a *result.Age) *float64 { return a.Read.RowsExamined() }); isKnown {
		rowGrowth = max(rowGrowth, l.slope/l.at)
		c.work = scale(l)
		c.timedWork = l.at
	}
	bulk := func(a *result.Age) float64 { return known(a.Read.BytesPerRead) / bytesPerRow }
	if l, _ := fitTrend(c.Variant, readers, bulk); l.slope/l.at > 1.5*rowGrowth {
		c.work = scale(l)
		c.timedWork = bulk(&c.Age)
		c.note("growth of its bytes", bytesPerRow*l.slope, "a week", counted,
			fmt.Sprintf("from %.0f; they grow faster than its rows, and stand in for them", bytesPerRow*l.at))
	}
}

func examinedAt(a *result.Age) *result.Examined { return cmp.Or(a.Examined, &result.Examined{}) }

// examined follows the rows that the store says that it looked through, for a user's own design.
// A built-in's are simulated, exactly.
func (c *costs) examined(operation string, figure func(*result.Age) *float64) (_ line, isKnown bool) {
	// Each age has another sample of players, so a smaller step between the last two is not taken for growth.
	const samplingError = 1.25
	l, ages := fitTrend(c.Variant, c.played.ofPlaying, func(a *result.Age) float64 { return known(figure(a)) })
	if !c.IsOwnDesign() || ages < 2 || known(figure(&c.Age)) == 0 {
		return line{}, false
	}
	weeksBefore := c.played.ofPlaying(c.Ages[len(c.Ages)-2].Weeks)
	if l.at/l.after(weeksBefore) < min(samplingError, math.Sqrt(l.weeks/weeksBefore)) {
		l.slope = 0
	}
	c.note("rows examined by "+operation, l.at, "", result.Measured,
		fmt.Sprintf("the store's own account of a sample, at %.3g weeks", c.Weeks))
	c.note("their growth", l.slope, "a week", result.Measured, "between the last two ages")
	return l, true
}

const bytesPerRow = 50

// growth goes by how many rows cost a busy server as much CPU as a round trip does, as searches on the ledger have
// shown.
// The time that an idle server takes grows far more slowly, and is no guide.
func (c *costs) growth(rows, timedRows float64, trips *float64) float64 {
	fixed := c.sizing.RowsPerRoundTrip * max(known(trips), 1)
	return (fixed + rows) / (fixed + timedRows)
}

func (c *costs) readGrowth(weeks float64) float64 {
	return c.growth(c.work.after(weeks), c.timedWork, c.Read.RoundTripsPerRead)
}

// writeGrowth is how much dearer a write is at an age than when it was timed. A search's were those of new players.
func (c *costs) writeGrowth(weeks float64) float64 {
	timedAt := c.timedWriteRows.weeks
	if c.Saturation != nil {
		timedAt = 0
	}
	return c.growth(c.writeRows.after(weeks), c.timedWriteRows.after(timedAt), c.Write.RoundTripsPerWrite)
}

// visitGrowth is how much dearer a visit of the job is, by the rows that it examines, than as many round trips of a
// timed read and write.
func (c *costs) visitGrowth(weeks float64) float64 {
	if c.visitRows.at == 0 || c.visit == 0 {
		return 1
	}
	trips := float64(c.Job.RoundTrips) / float64(c.Job.Visits)
	rowsPerTrip := (c.timedWork + c.timedWriteRows.at) / (known(c.Read.RoundTripsPerRead) +
		known(c.Write.RoundTripsPerWrite))
	return c.growth(c.visitRows.after(weeks), trips*rowsPerTrip, &trips)
}

func (c *costs) scaleDisk(r *result.Result, activity float64) {
	players := float64(r.Traffic.Players)
	var ages int
	c.disk, ages = fitTrend(c.Variant, c.played.ofEveryone, func(a *result.Age) float64 {
		return known(cmp.Or(a.Storage, &result.Storage{}).DiskBytes) / players
	})
	c.diskSpread = Range{0.9, 1, 1.1}
	if ages > 0 {
		c.note("disk", c.disk.at, "bytes a player", result.Measured,
			fmt.Sprintf("one copy, after %.3g weeks of play", c.disk.weeks))
		c.note("its growth", c.disk.slope, "bytes a player a week", result.Measured, "between the last two ages")
	} else {
		written := known(c.Write.BytesPerWrite) * float64(r.Traffic.Deliveries) / players
		weeks := c.played.ofEveryone(c.Weeks)
		c.disk = line{written, weeks, written / weeks}
		c.diskSpread = Range{0.5, 1, 3}
		c.note("disk", written, "bytes a player", result.Assumed,
			"the values written, since the server could not be flushed and sized")
	}
	if c.disk.slope > 0 {
		c.disk = c.disk.times(activity)
	}
}

// takeCPU goes by the best that the result has: the server's own CPU time, or its limit, or the time that it took.
func (c *costs) takeCPU(r *result.Result, in Inputs) {
	s := cmp.Or(c.Saturation, &result.Saturation{})
	basis := result.Assumed
	source := "the median service time, as if it were all CPU: run with --saturate to measure it"
	c.read = c.Read.Service.P50 / 1000
	c.write = c.Write.Service.P50 / 1000
	c.cpuSpread = Range{0.1, 1, 1.5}
	switch {
	case s.ServerMicrosPerRead != nil && s.ServerMicrosPerWrite != nil && s.ServerMicros != nil:
		// Together they must come to what the mix took, which was measured for longer and at the limit itself.
		scale := *s.ServerMicros / c.mix(*s.ServerMicrosPerRead, *s.ServerMicrosPerWrite) / 1e6
		c.read = scale * *s.ServerMicrosPerRead / c.readers(c.copies())
		c.write = scale * *s.ServerMicrosPerWrite / c.copies()
		c.cpuSpread = Range{0.75, 1, 1.5}
		basis = result.Measured
		source = "the containers' CPU time near the limit, for one copy, scaled so that the mix takes what it took"
		if last := s.Trials[len(s.Trials)-1]; s.LimitedBy == result.ByTarget {
			c.busy = min((known(last.ServerCores)+last.GeneratorCores)/float64(max(r.Hardware.Cores, 1)), 1)
			c.note("CPU in use at the limit", 100*c.busy, "%", result.Measured,
				fmt.Sprintf("beyond it p%g passed %g ms", s.Percentile, s.GoalMillis))
		}
	case s.Rate > 0 && !s.IsLowerBound():
		nodes, _ := c.sizing.Measured(c.Database.Settings)
		cores := in.NodeCores * c.sharingWork(nodes)
		scale := cores / s.Rate / c.mix(c.read*c.readers(c.copies()), c.write*c.sharingWork(c.copies()))
		c.read = scale * c.read
		c.write = scale * c.write
		c.cpuSpread = Range{0.5, 1, 1.5}
		source = "the measured limit, as if it took all of nodes of the size planned"
	}
	if s.Rate > 0 {
		c.note("highest rate held", s.Rate, "a second", result.Measured, "limited by the "+string(s.LimitedBy))
	}
	c.note("CPU a read", 1e6*c.read, "µs", basis, source)
	c.note("CPU a write", 1e6*c.write, "µs", basis, "likewise")
}

// mix is the mean of a read's figure and a write's, as the run had them.
func (c *costs) mix(read, write float64) float64 {
	return (c.readsPerWrite*read + write) / (c.readsPerWrite + 1)
}
