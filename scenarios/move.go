package scenarios

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"grind/input"
	"grind/reports/threshold"
	"grind/service/store"
	"grind/service/store/drivers"
)

// moveTo puts every variant on each of the stores, and drops the options that only made sense where it was.
func moveTo(s *Scenario, typed []string, from *origins) error {
	stores := make([]store.Address, len(typed))
	for i := range typed {
		stores[i] = store.Address(typed[i])
		if err := drivers.Resolve(&stores[i]); err != nil {
			return input.Errorf("--store: %w", err)
		}
		if slices.Contains(stores[:i], stores[i]) {
			return input.Errorf("--store: %s is given twice", stores[i])
		}
	}

	var copies, places []int
	for n := range stores {
		before := len(copies)
		for i := range s.Variants {
			v := &s.Variants[i]
			v.FillNames()
			if !v.IsSet() || sharesDialect(cmp.Or(v.Store, s.Store), stores[n]) {
				copies, places = append(copies, i), append(places, n)
			}
		}
		if len(copies) == before && len(s.Variants) > 0 {
			return input.Errorf("--store: no variant is written for %s", stores[n])
		}
	}
	originals, labels := s.Variants, labelsOf(stores)
	s.Variants = keep(from, "variants", s.Variants, copies)
	for i := range s.Variants {
		v, n := &s.Variants[i], places[i]
		v.Options = movedOptions(v.Options, cmp.Or(v.Store, s.Store), stores[n])
		v.Name, v.Store = v.Name+labels[n], stores[n]
	}
	s.Options = movedOptions(s.Options, s.Store, stores...)
	s.Store = stores[0]
	copyThresholds(s, names(originals), labels, from)
	all := slices.Clone(s.Variants)
	kept := indexesOf(s.Variants)
	for _, v := range originals { // so that the thresholds about a copy that was not made go with it
		for _, label := range labels {
			all = append(all, Variant{Name: v.Name + label})
		}
	}
	keepOnly(s, all, kept, from)
	return nil
}

// sharesDialect reports whether steps that were written for one store can run on another. Steps whose store has no
// dialect were written for whichever the user chooses.
func sharesDialect(writtenFor, other store.Address) bool {
	dialect := drivers.Of(writtenFor).Dialect
	return dialect == "" || dialect == drivers.Of(other).Dialect
}

// movedOptions returns the options that still make sense on the new stores. An image is only for the store that it was
// chosen for.
func movedOptions(options store.Options, was store.Address, now ...store.Address) store.Options {
	if drivers.Of(was).Container != nil && !was.IsURL() && !strings.EqualFold(string(was), string(now[0])) {
		options.Image, options.Version = "", ""
	}
	return drivers.OptionsFor(options, now...)
}

func indexesOf(variants []Variant) (indexes []int) {
	for i := range variants {
		indexes = append(indexes, i)
	}
	return indexes
}

// dropMisplaced leaves out the variants that are only for another store.
func dropMisplaced(s *Scenario, from *origins) error {
	var kept []int
	for i := range s.Variants {
		v := &s.Variants[i]
		v.FillNames()
		if err := drivers.Resolve(&v.OnlyOn); v.OnlyOn != "" && err != nil {
			return input.Errorf("%s: %w", from.locate(fmt.Sprintf("variants.%d.only_on", i)), err)
		}
		if v.OnlyOn == "" || strings.EqualFold(string(v.OnlyOn), strings.TrimSpace(string(cmp.Or(v.Store, s.Store)))) {
			kept = append(kept, i)
		}
	}
	if len(kept) == 0 && len(s.Variants) > 0 {
		return input.Errorf("%s is only for --store %s", s.Variants[0].Name, s.Variants[0].OnlyOn)
	}
	keepOnly(s, s.Variants, kept, from)
	return nil
}

// labelsOf returns what to add to a variant's name on each store: nothing if there is only one.
func labelsOf(stores []store.Address) []string {
	labels := make([]string, len(stores))
	for i, address := range stores {
		if len(stores) > 1 && address.IsURL() {
			labels[i] = fmt.Sprintf("@%s%d", drivers.Of(address).Protocol, i+1)
		} else if len(stores) > 1 {
			labels[i] = "@" + string(address)
		}
	}
	return labels
}

// copyThresholds makes a threshold about a named variant into one for each of its copies.
func copyThresholds(s *Scenario, names, labels []string, from *origins) {
	var copies []int
	var texts []string
	for i, text := range s.Thresholds {
		t, err := threshold.Parse(text)
		if err != nil || len(labels) == 1 || !slices.Contains(names, t.Selector) {
			copies, texts = append(copies, i), append(texts, text)
			continue
		}
		for _, label := range labels {
			copies = append(copies, i)
			texts = append(texts, t.Selector+label+strings.TrimPrefix(t.Text, t.Selector))
		}
	}
	s.Thresholds = keep(from, "thresholds", s.Thresholds, copies)
	copy(s.Thresholds, texts)
}
