package profilesim

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"grind/input"
	"grind/scenarios/config"
	"grind/service/profile"
	"grind/sim/eventfile"
	"grind/sim/traffic"
)

// The values of the column kind.
const changeLine, encounterLine, imageLine = "change", "encounter", "image"

// The positions of a line's packed values.
const (
	kindValue = iota
	nameValue
	textValue
	batteryValue
	picturesValue
	questLevelValue
	areaStepsValue
	imageBytesValue
)

// eventFormat is that of a file of what players do. Of an image it has only the size. Its limits are those of grind
// serve, so that a file plays on any store.
func eventFormat(s *config.Scenario) eventfile.Format {
	const mostChange, mostCharacters = 1_000_000_000, 1_000
	counter := func(name string) eventfile.Column {
		return eventfile.Column{
			Name: name, Kind: eventfile.Whole, Need: eventfile.Optional, Default: "0",
			Least: -mostChange, Most: mostChange,
		}
	}
	return eventfile.Format{
		Columns: []eventfile.Column{
			{Name: "id", Aliases: []string{"event_id"}, Kind: eventfile.EventID, Need: eventfile.Optional},
			{Name: "player", Kind: eventfile.Player},
			{Name: "kind", Kind: eventfile.Text},
			// This one names the area, the model or the magazine.
			{Name: "name", Kind: eventfile.Name, Need: eventfile.Optional},
			{Name: "text", Kind: eventfile.Text, Need: eventfile.Incidental, Most: mostCharacters},
			counter("battery"),
			counter("pictures"),
			counter("quest_level"),
			counter("area_steps"),
			{Name: "image_bytes", Kind: eventfile.Whole, Need: eventfile.Optional, Most: traffic.MaxImageBytes},
			{Name: "occurred_at", Kind: eventfile.OccurredAt},
			{Name: "delivered_at", Kind: eventfile.DeliveredAt, Need: eventfile.Optional},
		},
		Complete: func(values []string) error { return completeLine(values, int64(s.Profiles.ImageBytes)) },
	}
}

// completeLine refuses a number that the line's kind has no use for, since leaving it out would change an answer.
func completeLine(values []string, usualImageBytes int64) error {
	kinds := []string{changeLine, encounterLine, imageLine}
	kind := strings.ToLower(values[kindValue])
	values[kindValue] = kind
	if kind == imageLine {
		values[imageBytesValue] = cmp.Or(values[imageBytesValue], strconv.FormatInt(usualImageBytes, 10))
	}
	values[imageBytesValue] = cmp.Or(values[imageBytesValue], "0")
	counters := values[batteryValue : areaStepsValue+1]
	changesCounters := slices.ContainsFunc(counters, func(n string) bool { return n != "0" })
	switch {
	case !slices.Contains(kinds, kind):
		return fmt.Errorf("%.60q is not a kind of event: %s", kind, input.Suggest(kind, kinds))
	case kind != imageLine && values[imageBytesValue] != "0":
		return fmt.Errorf("the line has image_bytes, but its kind is %s and not %s", kind, imageLine)
	case kind != changeLine && changesCounters:
		return fmt.Errorf("an %s cannot change a counter: give that a line of the kind %s", kind, changeLine)
	case kind != changeLine && values[nameValue] == "":
		return fmt.Errorf("an %s needs a name: that of its list", kind)
	case values[areaStepsValue] != "0" && values[nameValue] == "":
		return errors.New("area_steps needs a name: that of the area")
	}
	return nil
}

// EventValues implements workload.Workload.
func (w *Workload) EventValues(d *traffic.Addressed) []string {
	a := w.source.Action(w.source.Name(d.Player), &d.Event)
	kind, name := changeLine, a.Change.Area
	switch a.List.Kind {
	case profile.Encounters:
		kind, name = encounterLine, a.List.Name
	case profile.Magazine:
		kind, name = imageLine, a.List.Name
	}
	whole := func(n int64) string { return strconv.FormatInt(n, 10) }
	return []string{
		kind, name, a.Item.Text, whole(a.Change.Battery), whole(a.Change.Pictures), whole(a.Change.QuestLevel),
		whole(a.Change.AreaSteps), strconv.Itoa(len(a.Item.Data)),
	}
}

// unpackAction reads an imported event, all but its image's data.
func unpackAction(player string, event *traffic.Event) (a traffic.Action, imageBytes int64) {
	v := eventfile.Unpack(event)
	kind, name, text := v.Text(), v.Text(), v.Text()
	a.Change = profile.Change{
		ID: event.ID, Battery: v.Whole(), Pictures: v.Whole(), QuestLevel: v.Whole(), AreaSteps: v.Whole(),
	}
	a.Item = profile.Item{ID: event.ID, At: event.Time}
	if kind == changeLine {
		a.Change.Area = name
		return a, 0
	}
	a.Item.Text = text
	a.List = profile.List{Kind: profile.Encounters, Player: player, Name: name}
	if kind == imageLine {
		a.List.Kind = profile.Magazine
	}
	return a, v.Whole()
}
