package profilesim

import (
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"grind/scenarios/config"
	"grind/service/profile"
	"grind/sim/traffic"
	"grind/sim/workload"
	"grind/units"
)

// source is this worker's players, with what their events do and which lists they look at.
type source struct {
	traffic.Source
	actor
	visitor
	// imageBytes is the size of the images in an average delivery. heaviestPlayer is about the most memory that one
	// player's deliveries take.
	imageBytes, heaviestPlayer int64
}

type actor interface {
	Action(player string, event *traffic.Event) traffic.Action
}

type visitor interface {
	// Visited returns the list of a kind that a player looks at after an event.
	Visited(kind profile.ListKind, player string, event *traffic.Event) profile.List
	// ListNames returns some names that a list of a kind may have.
	ListNames(kind profile.ListKind) []string
}

// memoryFor is what some deliveries take while a player is worked on.
func memoryFor(deliveries, payloadBytes int64) int64 { return 480*deliveries + 3*payloadBytes }

func newSource(setup workload.Setup) (*source, error) {
	s := &source{Source: setup.Share()}
	generated, isGenerated := setup.Source.(*traffic.Profiles)
	if !isGenerated {
		return s, s.readImported(setup.Scenario, setup.Source)
	}
	s.actor = generated
	s.visitor = generated
	s.imageBytes = int64(traffic.ImageShare * float64(setup.Scenario.Profiles.ImageBytes))
	busiest := 5 * generated.Size() / int64(generated.Players()) // five times the average
	s.heaviestPlayer = memoryFor(busiest, busiest*s.imageBytes)
	return s, nil
}

// readImported goes once through all the players of some event files.
func (s *source) readImported(scenario *config.Scenario, whole traffic.Source) (err error) {
	usual := traffic.NewProfiles(scenario.Traffic, scenario.Profiles, scenario.Seed)
	own := &ownLists{byPlayer: map[playerKind][]string{}, names: map[profile.ListKind][]string{}}
	hasUsualNames := true
	var history []traffic.Delivery
	var allImageBytes int64
	for player := range whole.Players() {
		if history, err = whole.History(player, units.Forever, history); err != nil {
			return err
		}
		var lists []profile.List
		var payloadBytes int64
		for i := range history {
			a, imageBytes := unpackAction(whole.Name(player), &history[i].Event)
			allImageBytes += imageBytes
			payloadBytes += imageBytes + int64(len(a.Item.Text))
			if !a.IsChange() {
				lists = append(lists, a.List)
				hasUsualNames = hasUsualNames && slices.Contains(usual.ListNames(a.List.Kind), a.List.Name)
			}
		}
		own.add(lists)
		s.heaviestPlayer = max(s.heaviestPlayer, memoryFor(int64(len(history)), payloadBytes))
	}
	s.imageBytes = allImageBytes / whole.Size()
	s.actor = importedActions{}
	s.visitor = own
	if hasUsualNames { // as in a file that grind generate wrote, which must be read as its traffic is
		s.visitor = usual
	}
	return nil
}

type importedActions struct{}

// Action makes up an image of the size that the file gives.
func (importedActions) Action(player string, event *traffic.Event) traffic.Action {
	a, imageBytes := unpackAction(player, event)
	if imageBytes > 0 {
		a.Item.Data = traffic.Noise(event, int(imageBytes))
	}
	return a
}

// ownLists has players look at lists that they add to themselves. A file's names may be each player's own, and then a
// choice among all of them would nearly always read an empty list.
type ownLists struct {
	byPlayer map[playerKind][]string
	names    map[profile.ListKind][]string // the first few that were met
}

type playerKind struct {
	player string
	kind   profile.ListKind
}

const (
	// visitedLists is how many of a player's appends of each kind say which lists they look at.
	visitedLists = 4
	// unusedName is that of the list which a player looks at who has none. No name that is read from a file holds a
	// no-break space.
	unusedName = "no\u00a0list"
)

// add takes the list of each of one player's appends. It picks evenly among those, so a longer list is read more often.
func (o *ownLists) add(appends []profile.List) {
	names := map[playerKind][]string{}
	for _, list := range appends {
		key := playerKind{list.Player, list.Kind}
		names[key] = append(names[key], list.Name)
	}
	for key, all := range names {
		picked := make([]string, min(len(all), visitedLists))
		for i := range picked {
			picked[i] = strings.Clone(all[(2*i+1)*len(all)/(2*len(picked))]) // or it would keep its event alive
		}
		o.byPlayer[key] = picked
		if met := o.names[key.kind]; len(met) < visitedLists && !slices.Contains(met, picked[0]) {
			o.names[key.kind] = append(met, picked[0])
		}
	}
}

func (o *ownLists) Visited(kind profile.ListKind, player string, event *traffic.Event) profile.List {
	list := profile.List{Kind: kind, Player: player, Name: unusedName}
	if names := o.byPlayer[playerKind{player, kind}]; len(names) > 0 {
		list.Name = names[xxh3.Hash(event.ID[:])%uint64(len(names))]
	}
	return list
}

func (o *ownLists) ListNames(kind profile.ListKind) []string {
	return append(slices.Clip(o.names[kind]), unusedName)
}
