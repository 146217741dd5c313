package traffic

import (
	"math"
	"slices"

	"grind/units"
)

// deliver sends a day's events. It appends the punctual deliveries to onTime, and all others to s.late.
func (g *Generator) deliver(t *traits, day int, s *scratch, onTime []Delivery) []Delivery {
	if len(s.events) == 0 {
		return onTime
	}
	network := &g.config.Delivery
	d := newDice(g.seed, forDelivery, t.player, day)
	for i := range s.events {
		event := &s.events[i]
		if i < s.opening { // it stands for the past, and one lost balance would drown every other loss
			onTime = append(onTime, Delivery{Event: *event, At: event.Time})
			continue
		}
		var delay units.Duration
		if d.chance(network.Late) {
			delay = g.delay(&d)
		}
		if at := g.afterOutages(t, event.Time.Add(delay)); at == event.Time {
			onTime = append(onTime, Delivery{Event: *event, At: at})
		} else {
			s.late = append(s.late, Delivery{Event: *event, At: at})
		}
		if d.chance(network.Duplicates) {
			again := event.Time.Add(min(delay+g.delay(&d), network.Max))
			s.late = append(s.late, Delivery{Event: *event, At: g.afterOutages(t, again), Repeat: true})
		}
	}
	return onTime
}

// delay is log-uniform: as many messages are seconds late as are hours late.
func (g *Generator) delay(d *dice) units.Duration {
	shortest := float64(g.config.Delivery.Min)
	longest := float64(g.config.Delivery.Max)
	return units.Duration(shortest * math.Pow(longest/shortest, d.fraction()))
}

// afterOutages holds a delivery back for as long as the player's datacenter is cut off.
func (g *Generator) afterOutages(t *traits, at units.Time) units.Time {
	for _, outage := range g.outages {
		begins := Start.Add(outage.At)
		if ends := begins.Add(outage.Lasts); at >= begins && at < ends && t.datacenter < float64(outage.Players) {
			at = ends
		}
	}
	return at
}

// mergeLate adds late deliveries to punctual ones, which are in order of time, and returns all in full order.
func mergeLate(all, late []Delivery) []Delivery {
	slices.SortFunc(late, CompareDeliveries)
	all = append(all, late...)
	for i, j := len(all)-len(late)-1, len(late)-1; j >= 0; {
		if i >= 0 && all[i].At > late[j].At {
			all[i+j+1] = all[i]
			i--
		} else {
			all[i+j+1] = late[j]
			j--
		}
	}
	for first, end := 0, 1; first < len(all); first, end = end, end+1 {
		for end < len(all) && all[end].At == all[first].At {
			end++
		}
		if end-first > 1 {
			slices.SortFunc(all[first:end], CompareDeliveries)
		}
	}
	return all
}
