package traffic

import (
	"fmt"

	"grind/service/profile"
	"grind/units"
)

const maxLists = 1_000

// MaxImageBytes is the size of the largest image.
const MaxImageBytes = 1 << 20

// ProfileConfig describes what players do, where Config says who and when.
type ProfileConfig struct {
	Models     units.Count `yaml:"models" json:"models"`       // whom each player may meet
	Magazines  units.Count `yaml:"magazines" json:"magazines"` // that each player may fill
	ImageBytes units.Count `yaml:"image_bytes" json:"image_bytes"`
}

// DefaultProfiles has thumbnails, so that a million players fit on a laptop.
func DefaultProfiles() ProfileConfig { return ProfileConfig{Models: 8, Magazines: 2, ImageBytes: 500} }

// Check calls invalid with the key and the reason for each setting that cannot be used.
func (c ProfileConfig) Check(invalid func(key, reason string)) {
	checkCount(invalid, "models", c.Models, maxLists)
	checkCount(invalid, "magazines", c.Magazines, maxLists)
	checkCount(invalid, "image_bytes", c.ImageBytes, MaxImageBytes)
}

// ImageShare is the share of events that add an image.
const ImageShare = 0.1

// The things that a player does, in the order of their shares.
const (
	takesPicture = iota
	recharges
	advancesQuest
	meetsModel
	addsImage
)

// Profiles is a Source whose events are what players do in a social game.
// Models and magazines are chosen by Zipf's law.
type Profiles struct {
	*Generator
	imageBytes                                int
	models, magazines                         []string
	actionPicker, modelPicker, magazinePicker *weighted
}

// NewProfiles takes configs that have passed Check.
func NewProfiles(config Config, profiles ProfileConfig, seed uint64) *Profiles {
	numbered := func(format string, n units.Count) (names []string) {
		for i := range n {
			names = append(names, fmt.Sprintf(format, i+1))
		}
		return names
	}
	return &Profiles{
		Generator: NewGenerator(config, seed), imageBytes: int(profiles.ImageBytes),
		models: numbered("model-%02d", profiles.Models), magazines: numbered("issue-%02d", profiles.Magazines),
		actionPicker: newWeighted(0.4, 0.05, 0.2, 0.25, ImageShare), modelPicker: newZipf(int(profiles.Models)),
		magazinePicker: newZipf(int(profiles.Magazines)),
	}
}

// Action is what an event does: it appends Item to List if that has a kind, and otherwise makes Change.
type Action struct {
	Change profile.Change
	List   profile.List
	Item   profile.Item
}

// IsChange reports whether the action changes counters, and adds to no list.
func (a *Action) IsChange() bool { return a.List.Kind == "" }

// Visited returns the list of a kind that a player looks at after an event.
func (p *Profiles) Visited(kind profile.ListKind, player string, event *Event) profile.List {
	d := eventDice(p.seed, forVisit, event)
	return p.pickList(kind, player, &d)
}

// ListNames returns the names of the lists of a kind that a player may have, the most used first.
func (p *Profiles) ListNames(kind profile.ListKind) []string {
	if kind == profile.Encounters {
		return p.models
	}
	return p.magazines
}

func (p *Profiles) pickList(kind profile.ListKind, player string, d *dice) profile.List {
	if kind == profile.Encounters {
		return profile.List{Kind: kind, Player: player, Name: p.models[p.modelPicker.pick(d)]}
	}
	return profile.List{Kind: kind, Player: player, Name: p.magazines[p.magazinePicker.pick(d)]}
}

// Action returns what an event does for the player of that name.
func (p *Profiles) Action(player string, event *Event) (a Action) {
	d := eventDice(p.seed, forDetails, event)
	a.Change.ID = event.ID
	a.Item = profile.Item{ID: event.ID, At: event.Time}
	switch p.actionPicker.pick(&d) {
	case takesPicture:
		a.Change.Battery, a.Change.Pictures = -10, 1
	case recharges:
		a.Change.Battery = 80
	case advancesQuest:
		a.Change.QuestLevel = 1
		a.Change.Area = [...]string{"area1", "area2", "area3"}[d.below(3)]
		a.Change.AreaSteps = 1
	case meetsModel:
		a.List = p.pickList(profile.Encounters, player, &d)
		a.Item.Text = [...]string{"beach", "rooftop", "harbour", "red carpet", "airport", "night market"}[d.below(6)]
	case addsImage:
		a.List = p.pickList(profile.Magazine, player, &d)
		a.Item.Text = "cover shot"
		a.Item.Data = d.noise(p.imageBytes)
	}
	return a
}
