package drivers

import (
	"cmp"
	"slices"
	"strings"

	"grind/service/store"
)

// OptionsFor returns those of the options that at least one of the stores takes.
func OptionsFor(o store.Options, addresses ...store.Address) store.Options {
	var keys []string
	for _, address := range addresses {
		for _, option := range Of(address).Options {
			keys = append(keys, option.Key)
		}
		if address.IsContainer() {
			keys = append(keys, store.ContainerOptionKeys()...)
		}
	}
	return o.Only(keys)
}

// CheckOptions puts each option into its one spelling, and reports those that the store would refuse.
func CheckOptions(o *store.Options, address store.Address, invalid func(key, reason string)) {
	d := Of(address)
	o.Choose(d.Options, invalid)
	nodes := 0
	if address.IsContainer() && d.Container != nil {
		o.CheckContainer(d.Container.Image, invalid)
		nodes = int(max(o.Nodes, 1))
	}
	if d.CheckOptions != nil {
		d.CheckOptions(*o, nodes, invalid)
	}
}

// OptionHelp says which stores take an option and what its values are, as in "CQL: size_tiered or leveled".
func OptionHelp(key string) string {
	var lines []string
	for _, d := range All() {
		for _, option := range d.Options {
			line := d.ProtocolTitle + ": " + cmp.Or(option.Help, series(option.Choices, "or"))
			if option.Key == key && !slices.Contains(lines, line) {
				lines = append(lines, line)
			}
		}
	}
	return strings.Join(lines, "; ")
}
