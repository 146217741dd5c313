package eventfile

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/google/uuid"

	"grind/input"
	"grind/service/custom"
	"grind/service/leaderboard"
	"grind/service/profile"
	"grind/sim/traffic"
	"grind/units"
)

// The deliveries of leaderboards and profiles can be written, to play elsewhere, but not read.

// SubmissionLine is a delivery of a submission.
type SubmissionLine struct {
	leaderboard.Submission
	DeliveredAt units.Time `json:"delivered_at"`
}

// SubmissionColumns heads a CSV file of them, in which modifiers have plus signs between.
const SubmissionColumns = "id,track,player,modifiers,difficulty,instrument,score,stars,accuracy,missed_notes,ghost_notes,max_combo,overdrive_count,speed,played_at,delivered_at"

func digits(numbers ...int64) (cells []string) {
	for _, n := range numbers {
		cells = append(cells, strconv.FormatInt(n, 10))
	}
	return cells
}

// Cells implements Line.
func (l SubmissionLine) Cells() []string {
	cells := append([]string{
		l.ID.String(), l.Track, l.Player, strings.Join(l.Modifiers, "+"), l.Difficulty, l.Instrument,
	}, digits(l.Score, l.Stars)...)
	cells = append(append(cells, fmt.Sprint(l.Accuracy)),
		digits(l.MissedNotes, l.GhostNotes, l.MaxCombo, l.OverdriveCount, l.Speed)...)
	return append(cells, l.PlayedAt.String(), l.DeliveredAt.String())
}

// ActionLine is a delivery of something that a player did to their profile. Of an image it gives only the size.
type ActionLine struct {
	ID          uuid.UUID  `json:"id"`
	Player      string     `json:"player"`
	Kind        string     `json:"kind"` // change, encounter or image
	Name        string     `json:"name"` // of the area, the model or the magazine
	Text        string     `json:"text"`
	Battery     int64      `json:"battery"`
	Pictures    int64      `json:"pictures"`
	QuestLevel  int64      `json:"quest_level"`
	AreaSteps   int64      `json:"area_steps"`
	ImageBytes  int64      `json:"image_bytes"`
	OccurredAt  units.Time `json:"occurred_at"`
	DeliveredAt units.Time `json:"delivered_at"`
}

// ActionColumns heads a CSV file of them.
const ActionColumns = "id,player,kind,name,text,battery,pictures,quest_level,area_steps,image_bytes,occurred_at,delivered_at"

// NewActionLine flattens an action.
func NewActionLine(player string, a traffic.Action, d traffic.Delivery) ActionLine {
	kind := map[profile.ListKind]string{
		"": "change", profile.Encounters: "encounter", profile.Magazine: "image",
	}[a.List.Kind]
	c := a.Change
	return ActionLine{
		d.ID, player, kind, c.Area + a.List.Name, a.Item.Text, c.Battery, c.Pictures, c.QuestLevel, c.AreaSteps,
		int64(len(a.Item.Data)), d.Time, d.At,
	}
}

// Cells implements Line.
func (l ActionLine) Cells() []string {
	cells := append([]string{l.ID.String(), l.Player, l.Kind, l.Name, l.Text},
		digits(l.Battery, l.Pictures, l.QuestLevel, l.AreaSteps, l.ImageBytes)...)
	return append(cells, l.OccurredAt.String(), l.DeliveredAt.String())
}

// OwnLine is a delivery with a user's own fields. It can be read again.
type OwnLine struct {
	Fields            []custom.Field
	Player, EventName string
	Event             *custom.Event
	DeliveredAt       units.Time
}

// OwnColumns heads a CSV file of them.
func OwnColumns(fields []custom.Field) string {
	names := []string{"event_id", "player"}
	for _, field := range fields {
		names = append(names, field.Name)
	}
	return strings.Join(append(names, "occurred_at", "delivered_at"), ",")
}

func (l OwnLine) values() []custom.Value {
	who := []custom.Value{custom.TextOf(cmp.Or(l.EventName, l.Event.ID.String())), custom.TextOf(l.Player)}
	return slices.Concat(who, l.Event.Values, []custom.Value{custom.TimeOf(l.Event.Time), custom.TimeOf(l.DeliveredAt)})
}

// Cells implements Line.
func (l OwnLine) Cells() (cells []string) {
	for _, value := range l.values() {
		cells = append(cells, value.String())
		if value.Kind != custom.Int && value.Kind != custom.Float {
			cells[len(cells)-1] = input.AsCell(value.String())
		}
	}
	return cells
}

// MarshalJSON keeps the order of the columns.
func (l OwnLine) MarshalJSON() ([]byte, error) {
	object := custom.Node{Shape: custom.Map, Keys: strings.Split(OwnColumns(l.Fields), ",")}
	for _, value := range l.values() {
		object.Items = append(object.Items, &custom.Node{Value: value})
	}
	return object.MarshalJSON()
}
