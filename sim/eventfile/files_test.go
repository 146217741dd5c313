package eventfile

import (
	"fmt"
	"strings"
	"testing"

	"grind/units"
)

func TestSeveralFilesAreReadAsOne(t *testing.T) {
	spool, err := importTexts(t, Options{},
		"\uFEFF"+header+"e1,Zoë,Gnoll Brute,3,05/01/2026 14:00,\n", // a date that only a later file settles
		header,
		"Amount;Mini;Player;Event ID;Occurred At;Delivered At\n-1300;S.A.F.E. "+
			"Pilot;Bo;e2;15/01/2026 23:59;16/01/2026 00:03",
		`{"event_id":"e1","player":"Zoë","mini":"Gnoll Brute","amount":3,`+
			`"occurred_at":"2026-01-05T14:00:00Z","delivered_at":"2026-01-16T09:30:00Z"}`)
	if err != nil {
		t.Fatal(err)
	}
	if history, _ := spool.History(1, units.Forever, nil); export(t, spool, "csv") != clean || !history[1].Repeat {
		t.Errorf("got\n%s", export(t, spool, "csv"))
	}
	for _, want := range []string{
		"events.csv: no line has a delivered_at", "events2.csv: there is a header, but no event",
	} {
		if !strings.Contains(fmt.Sprint(spool.Notes), want) {
			t.Errorf("no note of %q in %q", want, spool.Notes)
		}
	}
}

func TestEqualLinesOfTwoFilesWithoutIDsAreTwoEvents(t *testing.T) {
	text := chatHeader + "Bo,m,3," + noon + ",\n"
	spool, err := importTexts(t, Options{}, text, text)
	if err != nil {
		t.Fatal(err)
	}
	history, _ := spool.History(0, units.Forever, nil)
	names := spool.EventName(0, history[0].ID) + ", " + spool.EventName(0, history[1].ID)
	if history[1].Repeat || strings.Count(names, "line 2 of ") != 2 || !strings.Contains(names, "events2.csv") {
		t.Errorf("%s: %+v", names, history)
	}
}

func TestAMistakeInOneOfSeveralFilesNamesThatFileAndItsOwnLine(t *testing.T) {
	_, err := importTexts(t, Options{}, clean, header+"e3,Bo,m,lots,"+noon+",\n")
	expectRefusal(t, err, "events2.csv:2: column 4")

	_, err = importTexts(t, Options{}, clean, header, header+"e2,Bo,m,1,"+noon+",\n")
	expectRefusal(t, err, `events3.csv:2: event_id "e2" has two different contents`)
	expectRefusal(t, err, "line 3 of ")

	_, err = importTexts(t, Options{}, clean, "")
	expectRefusal(t, err, "events2.csv: the file is empty")
}
