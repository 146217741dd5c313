package plan

import (
	"math"

	"grind/reports/result"
)

const (
	week        = 7 * 24 * 3600 // seconds
	weeksAMonth = 365.25 / 7 / 12
	longestLook = 120 // months
)

// Formulas is the model in words. It must say what model.at does.
func Formulas() [][2]string {
	return [][2]string{
		{"writes a second", "players × entries a week × deliveries an entry ÷ 604,800"},
		{"reads a second", "players × reads a day ÷ 86,400"},
		{"activity", "the plan's entries a player ÷ the run's, while its players were playing. " +
			"It scales whatever grows with age, and a rollup's rows, but no other figure that is flat."},
		{"weeks since", "the plan's weeks, less those that the run's players had played. " +
			"Players who joined late or left have played fewer than the run's."},
		{"rows a read", "(the run's + their growth × weeks since) × activity. On leaderboards, " +
			"also × the plan's players ÷ the run's."},
		{"largest partition", "likewise, from the run's largest"},
		{"CPU a read", "the run's × (rows a read + its round trips × k) ÷ the same in the run. k is assumed: " +
			"50 on CQL, and 400 on MongoDB."},
		{"CPU a write", "likewise, by the rows that it reads"},
		{
			"your own designs",
			"in those two, and in the CPU of a job visit, rows are those that the store examined, where it says",
		},
		{"job visits", "the run's × activity if that is above 1; at most 1, and at most the entries in a period"},
		{"live cores", "reads × CPU a read × copies asked + writes × CPU a write × replication. On MongoDB, " +
			"the primary's alone."},
		{"cores at the peak", "peak factor × live cores + players × job visits × CPU a visit ÷ period"},
		{"data", "players × (disk a player + its growth × weeks since) × activity"},
		{"disk", "data × replication × room to compact (2 on Cassandra and ScyllaDB, 1.2 on MongoDB)"},
		{"usable cores", "node cores × the less of (1 − headroom) and the CPU in use at the limit"},
		{
			"servers, CQL",
			"the most of: replication; cores at the peak ÷ usable cores; disk ÷ (node disk × (1 − headroom))",
		},
		{"servers, MongoDB", "shards as above, for one copy. One shard is replication servers. " +
			"More are that many each, with 3 config servers and 2 routers."},
		{"cost", "servers × node price"},
		{"the job takes", "players × job visits × CPU a visit ÷ (usable cores of all nodes − live cores)"},
		{"a backlog drains in", "outage × peak factor × writes × CPU a write × replication ÷ (all cores − cores at " +
			"the peak). On MongoDB, the primaries' alone."},
		{"the measured server holds", "its highest rate × CPU an operation then ÷ CPU an operation that month"},
		{"ranges", "CPU × 0.75 to 1.5 if measured, 0.5 to 1.5 from a limit, 0.1 to 1.5 from times; " +
			"disk × 0.9 to 1.1, or 0.5 to 3 if assumed. They are judgement, not statistics."},
	}
}

// ShardedServers is how many MongoDB needs for so many shards.
func ShardedServers(shards int64, in Inputs) int64 {
	const configServers, routers = 3, 2
	if shards == 1 {
		return int64(in.Replication)
	}
	return shards*int64(in.Replication) + configServers + routers
}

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
	// How many nodes' worth of each it takes, or on MongoDB how many shards'.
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
	if m.Leaderboards != nil && m.Leaderboards.RowPerPlayer {
		n.partition = min(n.partition, players)
	}
	if p := m.Profiles; p != nil && p.WeeksToLimit != nil {
		n.document = weeks * m.activity / *p.WeeksToLimit
	}
	cpu := pick(m.cpuSpread)
	read := cpu * m.readGrowth(weeks) * m.read * m.readers(copies)
	write := cpu * m.writeGrowth(weeks) * m.write * m.writers(m.in)
	live := m.reads*read + m.writes*write
	jobWork := players * m.visitsAPeriod * cpu * m.visit * m.visitGrowth(weeks)
	n.cores = m.in.Peak * live
	if jobWork > 0 {
		n.cores += jobWork / m.Job.Period.Std().Seconds()
	}

	n.data = players * m.disk.after(weeks) * pick(m.diskSpread)
	n.disk = n.data * copies * map[bool]float64{true: 1.2, false: 2}[m.isMongo]
	usable := m.in.NodeCores * min(free, m.busy)
	n.byCPU = n.cores / usable
	n.byDisk = n.disk / copies * m.writers(m.in) / (float64(m.in.NodeDisk) * free)
	n.units = math.Ceil(max(n.byCPU, n.byDisk, m.smallest()))
	n.servers = n.units
	if m.isMongo {
		n.servers = float64(ShardedServers(int64(n.units), m.in))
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
	of := m.cases(number * weeksAMonth)
	month := Month{
		Month: number, RowsPerRead: of(func(n need) float64 { return n.rows }).Mid,
		Data: of(func(n need) float64 { return n.data }), Disk: of(func(n need) float64 { return n.disk }),
		Cores:   of(func(n need) float64 { return n.cores }),
		Servers: of(func(n need) float64 { return n.servers }),
		Cost:    of(func(n need) float64 { return n.servers * m.in.NodePrice }),
		Drain:   of(func(n need) float64 { return n.drain }), SizedBy: "the smallest cluster",
	}
	if cpu, disk := of(func(n need) float64 { return n.byCPU }).Mid,
		of(func(n need) float64 { return n.byDisk }).Mid; max(cpu, disk) > m.smallest() {
		month.SizedBy = map[bool]string{true: CPU, false: Disk}[cpu > disk]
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
	for month := longestLook; month >= 1; month-- {
		r := m.cases(float64(month) * weeksAMonth)(share)
		for into, value := range map[**int]float64{&when.Earliest: r.High, &when.Likely: r.Mid, &when.Latest: r.Low} {
			if value > 1 {
				*into = new(month)
			}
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
	if m.Profiles != nil && m.Profiles.WeeksToLimit != nil {
		limits = append(limits, Limit{Document, m.firstMonth(func(n need) float64 { return n.document })})
	}
	return limits
}

// outgrowsMemory is when a node first holds more data than it has memory.
func (m *model) outgrowsMemory() When {
	return m.firstMonth(func(n need) float64 { return n.data * m.writers(m.in) / n.units / float64(m.in.NodeMemory) })
}
