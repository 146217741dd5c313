package cql

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	gocql "github.com/apache/cassandra-gocql-driver/v2"

	"grind/input"
	"grind/service/custom"
	"grind/units"
)

// In version 5 of the protocol a request may say what time it is, and the server then gives out and judges TTLs by that
// time. So the server's own rules apply, cell by cell, while each player keeps a clock of their own.

const (
	clockProtocolVersion = 5
	firstWithClock       = 4 // the major version of Cassandra
	// clockLead puts the start of the traffic beyond the end of any run.
	// Compaction goes by the real time, and must find nothing expired.
	clockLead = 30 * units.Day
)

// ttlClock turns simulated time into the time that the server is told.
type ttlClock struct {
	isSet bool
	shift units.Duration // in whole seconds
}

func (c ttlClock) protocol() int {
	if c.isSet {
		return clockProtocolVersion
	}
	return protocolVersion
}

func (c ttlClock) at(query *gocql.Query, now units.Time) *gocql.Query {
	if !c.isSet {
		return query
	}
	return query.WithNowInSeconds(int(units.Duration(now.Add(c.shift)) / units.Second))
}

// ttlClockFor returns a clock that is set if the design's rows expire.
// It refuses a design whose expiry the server cannot play.
func (s *Server) ttlClockFor(ctx context.Context, design *custom.Design) (ttlClock, error) {
	lifetimes := lifetimesOf(design)
	if len(lifetimes) == 0 {
		return ttlClock{}, nil
	}
	if s.isScylla || majorVersion(s.version) < firstWithClock {
		if slices.Min(lifetimes) > max(design.End.Sub(design.Start), units.Day) {
			return ttlClock{}, nil // nothing expires, by either clock
		}
		return ttlClock{}, input.Errorf("this design has a TTL that may run out during the traffic, "+
			"and %s expires rows only by its own clock, "+
			"so the audit could not be trusted. Run it on Cassandra 4 or later, which can be told the traffic's time",
			s.version)
	}
	var serverNow int64
	if err := s.local("SELECT toUnixTimestamp(now()) FROM system.local").ScanContext(ctx, &serverNow); err != nil {
		return ttlClock{}, fmt.Errorf("asking the server for its time: %w", err)
	}
	// By whole days, so that workers agree.
	shift := units.Time(serverNow).Floor(units.Day).Add(clockLead).Sub(design.Start.Floor(units.Day))
	if units.Duration(design.End.Add(shift))/units.Second > math.MaxInt32 {
		return ttlClock{},
			input.Errorf("a design with a TTL is played from 30 days after today, and this traffic would then pass "+
				"19 January 2038, the last date that %s can be told: play fewer weeks", s.version)
	}
	return ttlClock{isSet: true, shift: shift}, nil
}

// Lifetimes implements custom.Expirer.
func (e ownEngine) Lifetimes() []units.Duration { return lifetimesOf(e.Own) }

// lifetimesOf returns the TTLs of a design, which may be nil. One that is a parameter is a 0.
func lifetimesOf(design *custom.Design) []units.Duration {
	if design == nil {
		return nil
	}
	lifetimes := slices.Collect(maps.Values(defaultTTLs(design)))
	for _, step := range slices.Concat(design.Schema, design.Steps()) {
		for _, value := range ttlsIn(step.CQL) {
			if lifetime, expires := lifetimeOf(value); expires {
				lifetimes = append(lifetimes, lifetime)
			}
		}
	}
	slices.Sort(lifetimes)
	return slices.Compact(lifetimes)
}

// afterColumn is what can follow a column that is called ttl, in a condition.
var afterColumn = []string{"=", "<", ">", "!", "[", ".", "IN", "IS", "NOT", "LIKE", "BETWEEN", "CONTAINS"}

// ttlsIn returns the first word of the value of each TTL in a statement.
func ttlsIn(statement string) (values []string) {
	words := custom.Words(statement)
	for i := 1; i+1 < len(words); i++ {
		if words[i] == "TTL" &&
			(words[i-1] == "USING" || words[i-1] == "AND" && !slices.Contains(afterColumn, words[i+1])) {
			values = append(values, words[i+1])
		}
	}
	return values
}

// lifetimeIn returns how long the rows last that the statement writes to a table.
// It gives 0 for a TTL that is a parameter.
func (s *ownStatement) lifetimeIn(table string) (_ units.Duration, expires bool) {
	values := ttlsIn(s.step.CQL)
	if s.step.Verb == "BEGIN" && len(values) > 0 || s.Own == nil { // a batch's TTL may be another table's
		return 0, false
	}
	if len(values) > 0 {
		return lifetimeOf(values[0])
	}
	lifetime, expires := defaultTTLs(s.Own)[strings.ToUpper(table)]
	return lifetime, expires
}

// lifetimeOf reads the value of a TTL. It gives 0 for one that is not a plain number.
func lifetimeOf(word string) (_ units.Duration, expires bool) {
	seconds, err := strconv.Atoi(word)
	return units.Duration(seconds) * units.Second, err != nil || seconds > 0
}

// defaultTTLs returns the default TTL of each table that has one once the schema has been run.
func defaultTTLs(design *custom.Design) map[string]units.Duration {
	byTable := map[string]units.Duration{}
	for _, step := range design.Schema {
		words := custom.Words(step.CQL)
		option := slices.IndexFunc(words, func(word string) bool {
			return strings.Trim(word, `"`) == "DEFAULT_TIME_TO_LIVE"
		})
		if option < 0 || option+2 >= len(words) || words[1] != "TABLE" {
			continue
		}
		name := slices.IndexFunc(words[2:], func(word string) bool {
			return word != "IF" && word != "NOT" && word != "EXISTS"
		})
		table := strings.Trim(words[2+name], `"`)
		if lifetime, expires := lifetimeOf(words[option+2]); expires {
			byTable[table] = lifetime
		} else {
			delete(byTable, table)
		}
	}
	return byTable
}
