package plan

import (
	"math"

	"grind/reports/result"
)

const (
	week          = 7 * 24 * 3600 // seconds
	weeksPerMonth = 365.25 / 7 / 12
	mostMonths    = 120 // months
)

// model is one variant under a plan's inputs.
type model struct {
	*costs
	in            Inputs
	reads, writes float64 // a second, on average
	activity      float64
}

// need is one case of one month.
type need struct {
	rows, data, disk, cores, partition float64
	// How many nodes' worth of each it takes, or in a store with shards how many shards'.
	byCPU, byDisk float64
	units         float64 // nodes or shards
	servers       float64
	job, drain    float64 // seconds
	holds         float64
	document      float64 // the largest, as a share of 16 MiB
}

// smallest is how many nodes, or shards, any cluster has.
func (m *model) smallest() float64 { return m.writers(m.in) }

// at works out one case: pick takes its end of a range.
func (m *model) at(weeks float64, pick func(Range) float64) (n need) {
	players := float64(m.in.Players)
	copies := float64(m.in.Replication)
	free := 1 - float64(m.in.Headroom)
	n.rows = m.rows.after(weeks)
	n.partition = m.partition.after(weeks)
	if m.rowPerPlayer {
		n.partition = min(n.partition, players)
	}
	if m.weeksToFullDocument > 0 {
		n.document = weeks * m.activity / m.weeksToFullDocument
	}
	cpu := pick(m.cpuSpread)
	read := cpu * m.readGrowth(weeks) * m.read * m.readers(copies)
	write := cpu * m.writeGrowth(weeks) * m.write * m.writers(m.in)
	live := m.reads*read + m.writes*write
	jobWork := players * m.visitsPerPeriod * cpu * m.visit * m.visitGrowth(weeks)
	n.cores = m.in.Peak * live
	if jobWork > 0 {
		n.cores += jobWork / m.Job.Period.Std().Seconds()
	}

	n.data = players * m.disk.after(weeks) * pick(m.diskSpread)
	n.disk = n.data * copies * m.sizing.DiskFactor
	usable := m.in.NodeCores * min(free, m.busy)
	n.byCPU = n.cores / usable
	n.byDisk = n.disk / copies * m.writers(m.in) / (float64(m.in.NodeDisk) * free)
	n.units = math.Ceil(max(n.byCPU, n.byDisk, m.smallest()))
	n.servers = n.units
	if sharding := m.sizing.Sharding; sharding != nil {
		n.servers = float64(sharding.Servers(int64(n.units), int64(m.in.Replication)))
	}

	const nearlyNone = 1e-9 // with no headroom and no peak, there may be nothing to spare
	n.job = jobWork / max(n.units*usable-live, nearlyNone)
	n.drain = m.in.Outage.Std().Seconds() * m.in.Peak * m.writes * write / max(n.units*m.in.NodeCores-n.cores,
		nearlyNone)
	if s := m.Saturation; s != nil {
		read := m.read * m.readers(m.copies())
		write := m.write * m.copies()
		n.holds = s.Rate * m.mix(read, write) / m.mix(read*m.readGrowth(weeks), write*m.writeGrowth(weeks)) / cpu
	}
	return n
}

// cases returns a figure's range in a month.
func (m *model) cases(weeks float64) func(figure func(need) float64) Range {
	low := m.at(weeks, func(r Range) float64 { return r.Low })
	mid := m.at(weeks, func(r Range) float64 { return r.Mid })
	high := m.at(weeks, func(r Range) float64 { return r.High })
	return func(figure func(need) float64) Range {
		// More servers may be quicker, so the ends of a time need not be those of the costs.
		return Range{
			min(figure(low), figure(mid), figure(high)), figure(mid), max(figure(low), figure(mid), figure(high)),
		}
	}
}

func (m *model) month(number float64) Month {
	of := m.cases(number * weeksPerMonth)
	month := Month{
		Month: number, RowsPerRead: of(func(n need) float64 { return n.rows }).Mid,
		Data: of(func(n need) float64 { return n.data }), Disk: of(func(n need) float64 { return n.disk }),
		Cores:   of(func(n need) float64 { return n.cores }),
		Servers: of(func(n need) float64 { return n.servers }),
		Cost:    of(func(n need) float64 { return n.servers * m.in.NodePrice }),
		Drain:   of(func(n need) float64 { return n.drain }), SizedBy: "the smallest cluster",
	}
	cpu := of(func(n need) float64 { return n.byCPU }).Mid
	disk := of(func(n need) float64 { return n.byDisk }).Mid
	if cpu > max(disk, m.smallest()) {
		month.SizedBy = CPU
	} else if disk > m.smallest() {
		month.SizedBy = Disk
	}
	if m.partition.at > 0 {
		month.PartitionRows = new(of(func(n need) float64 { return n.partition }).Mid)
	}
	if m.visit > 0 {
		month.Job = new(of(func(n need) float64 { return n.job }))
	}
	if m.Saturation != nil && m.Saturation.Rate > 0 && !m.Saturation.IsLowerBound() {
		month.Holds = new(of(func(n need) float64 { return n.holds }))
	}
	return month
}

// firstMonth returns when a share first passes 1, in each case.
func (m *model) firstMonth(share func(need) float64) (when When) {
	for month := mostMonths; month >= 1; month-- {
		r := m.cases(float64(month) * weeksPerMonth)(share)
		if r.High > 1 {
			when.Earliest = new(month)
		}
		if r.Mid > 1 {
			when.Likely = new(month)
		}
		if r.Low > 1 {
			when.Latest = new(month)
		}
	}
	return when
}

// limits says when the smallest cluster runs out of each thing.
func (m *model) limits() []Limit {
	limits := []Limit{
		{CPU, m.firstMonth(func(n need) float64 { return n.byCPU / m.smallest() })},
		{Disk, m.firstMonth(func(n need) float64 { return n.byDisk / m.smallest() })},
	}
	if m.partition.at > 0 {
		limits = append(limits, Limit{
			Partition, m.firstMonth(func(n need) float64 { return n.partition / result.AdvisedPartitionRows }),
		})
	}
	if m.weeksToFullDocument > 0 {
		limits = append(limits, Limit{Document, m.firstMonth(func(n need) float64 { return n.document })})
	}
	return limits
}

// outgrowsMemory is when a node first holds more data than it has memory.
func (m *model) outgrowsMemory() When {
	return m.firstMonth(func(n need) float64 { return n.data * m.writers(m.in) / n.units / float64(m.in.NodeMemory) })
}
