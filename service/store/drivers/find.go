package drivers

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"grind/input"
	"grind/service/store"
)

// Find returns the driver for a store's name or URL. Its errors hold no password.
func Find(address store.Address) (store.Driver, error) {
	name := strings.ToLower(string(address))
	var names []string
	for _, d := range All() {
		if slices.Contains(d.Schemes, address.Scheme()) || d.HasName() && d.Name == name {
			return d, nil
		}
		if d.HasName() {
			names = append(names, d.Name)
		}
	}
	if address.IsURL() {
		return store.Driver{}, badURL()
	}
	return store.Driver{}, fmt.Errorf("unknown store %q: %s", name, input.Suggest(name, names))
}

// Of is Find for an address that has been resolved. An unknown store gets the zero Driver, which holds nothing and can
// do nothing.
func Of(address store.Address) store.Driver {
	d, _ := Find(address)
	return d
}

// FindContainer returns the driver of a store or a cache that grind can start.
func FindContainer(name store.Address) (store.Driver, error) {
	for _, d := range append(All(), caches()...) {
		if d.Container != nil && d.Name == string(name) {
			return d, nil
		}
	}
	return store.Driver{}, fmt.Errorf("grind cannot start %q in a container", name)
}

// Resolve tidies an address as typed, and checks it. Its errors hold no password.
func Resolve(address *store.Address) error {
	*address = store.Address(strings.TrimSpace(string(*address)))
	if !address.IsURL() {
		*address = store.Address(strings.ToLower(string(*address)))
	}
	if _, err := Find(*address); err != nil || !address.IsURL() {
		return err
	}
	_, err := address.URL()
	if errors.Is(err, store.ErrNotURL) {
		return badURL()
	}
	return err
}

func badURL() error {
	var clusters, services []string
	for _, d := range All() {
		switch {
		case d.ExampleURL == "":
		case d.IsDatabaseServer():
			clusters = append(clusters, d.ExampleURL)
		default:
			services = append(services, d.ExampleURL)
		}
	}
	return fmt.Errorf("a running cluster's URL looks like %s, and a service's like %s",
		series(clusters, "or"), series(services, "or"))
}
