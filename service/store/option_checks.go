package store

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"grind/input"
)

// Option is a field of Options that a store takes.
type Option struct {
	// Key is the field's name in a scenario.
	Key string
	// Choices lists the valid values of an option that is a word.
	Choices []string
	// Help describes the option's flag, where the choices do not say enough.
	Help string
}

// ContainerOptionKeys lists the options that every store takes when grind starts it.
func ContainerOptionKeys() []string { return []string{"image", "version", "nodes", "datacenters"} }

// Choose puts each option that has choices into its one spelling, and reports any that is not among them.
func (o *Options) Choose(taken []Option, invalid func(key, reason string)) {
	for field, value := range reflect.ValueOf(o).Elem().Fields() {
		for _, option := range taken {
			if option.Key != keyOf(field) || option.Choices == nil || value.IsZero() {
				continue
			}
			typed := value.String()
			tidied := strings.NewReplacer("-", "_", " ", "_").Replace(strings.TrimSpace(typed))
			i := slices.IndexFunc(option.Choices, func(choice string) bool { return strings.EqualFold(choice, tidied) })
			if i < 0 {
				invalid(option.Key, fmt.Sprintf("cannot be %q: %s", typed, input.Suggest(typed, option.Choices)))
				continue
			}
			value.SetString(option.Choices[i])
		}
	}
}

var (
	imageName = regexp.MustCompile(`^\w[\w./:@-]{0,300}$`)
	imageTag  = regexp.MustCompile(`^\w[\w.-]{0,127}$`)
)

// CheckContainer reports the options of a container that cannot be met. The official image serves as an example.
func (o Options) CheckContainer(officialImage string, invalid func(key, reason string)) {
	_, officialTag, _ := strings.Cut(officialImage, ":")
	switch {
	case o.Image != "" && o.Version != "":
		invalid("version", "is the official image's; with an image of your own, put the version in its name")
	case o.Image != "" && !imageName.MatchString(o.Image):
		invalid("image", "must be an image's name, such as "+officialImage)
	case o.Version != "" && !imageTag.MatchString(o.Version):
		invalid("version", "must be a tag of the official image, such as "+officialTag)
	}
	if o.Nodes != 0 && o.Nodes != 1 && o.Nodes != 3 {
		invalid("nodes", "must be 1 or 3")
	}
	if o.Datacenters > 2 || o.Datacenters == 2 && o.Nodes > 1 {
		invalid("datacenters", "must be 1, or 2 with a node in each")
	}
}

// RequireNodes reports an option that needs more nodes than grind starts. nodes is 0 if it starts none.
func RequireNodes(key string, needed, nodes int, invalid func(key, reason string)) {
	if nodes > 0 && needed > nodes {
		invalid(key, fmt.Sprintf("needs %d nodes, and the store has %d: set nodes to 3", needed, nodes))
	}
}
