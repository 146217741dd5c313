package boardsim

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"grind/input"
	"grind/service/leaderboard"
	"grind/sim/eventfile"
	"grind/sim/traffic"
	"grind/units"
)

func importPlays(t *testing.T, text string) (traffic.Plays, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "scores.csv")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	spool, err := eventfile.Import(t.Context(), []string{path},
		eventfile.Options{Scratch: t.TempDir(), Format: eventFormat(nil)})
	if err != nil {
		return nil, err
	}
	t.Cleanup(func() { _ = spool.Close() })
	return playsOf(spool)
}

func TestAFileOfScoresNeedsFourColumns(t *testing.T) {
	plays, err := importPlays(t, "Player,Track,Score,Occurred At\nZoë,a/b,999999999999,2026-01-05T00:00:00Z\n")
	if err != nil {
		t.Fatal(err)
	}
	history, _ := plays.History(0, units.Forever, nil)
	want := leaderboard.Submission{
		ID: history[0].ID, Track: "a/b", Player: "Zoë", Difficulty: "any", Instrument: "any", Score: 999_999_999_999,
		Speed: 100, PlayedAt: traffic.Start,
	}
	if diff := cmp.Diff(want, plays.Submission(0, &history[0].Event)); diff != "" {
		t.Error(diff)
	}
	if o := plays.Outcome(0, &history[0].Event); o.Score != want.Score || plays.BoardAt(o.Board) != want.Board() {
		t.Errorf("the outcome is %+v", o)
	}
	if guests := plays.Submission(-1, &history[0].Event); guests.Track == want.Track {
		t.Error("a guest is on a real board")
	}
}

func TestEverySpellingOfSomeModifiersIsOneBoard(t *testing.T) {
	text := "id,player,track,modifiers,score,played_at\n"
	for _, spelling := range []string{
		"fast+no fail", `"no fail, fast"`, "fast|no fail|fast", `"{fast,""no fail""}"`, `"{'no fail', 'fast'}"`,
		`"[""fast"", ""no fail""]"`, `"['fast', 'no fail']"`,
	} {
		text += "s1,Bo,t," + spelling + ",5,2026-01-05T00:00:00Z\n"
	}
	for _, none := range []string{"", "{}", "[]", "NULL", "None"} {
		text += "s2,Bo,t," + none + ",5,2026-01-05T00:00:00Z\n"
	}
	plays, err := importPlays(t, text)
	if err != nil {
		t.Fatal(err)
	}
	if plays.Boards() != 2 || plays.BoardAt(1) != leaderboard.NewBoard("t", "any", "any", []string{"fast", "no fail"}) {
		t.Errorf("there are %d boards, of which the last is %v", plays.Boards(), plays.BoardAt(plays.Boards()-1))
	}
}

func TestAFileOfScoresThatWouldBeMisreadIsRefused(t *testing.T) {
	const header, at = "id,player,track,score,played_at", ",2026-01-05T00:00:00Z"
	for text, want := range map[string]string{
		header + "\ns1,Bo,t,-1" + at:                              ":2: column 4 (score): -1 is not from 0 to",
		header + "\ns1,Bo,t,1000000000001" + at:                   "is not from 0 to 1000000000000",
		header + "\ns1,Bo,t,9.5" + at:                             "is not a whole number",
		header + "\ns1,Bo,,9" + at:                                "column 3 (track): the value is missing",
		header + "\ns1,Bo,t,9" + at + "\ns1,Al,t,9" + at:          `id "s1" has two different contents`,
		header + ",difficult\ns1,Bo,t,9" + at + ",hard":           `did you mean "difficulty"`,
		header + ",event_id\ns1,Bo,t,9" + at + ",e1":              "id is also column 1",
		header + ",modifiers\ns1,Bo,t,9" + at + `,"['a,b', 'c']"`: "write it as a JSON array",
	} {
		if _, err := importPlays(t, text+"\n"); !input.IsBad(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", text, err)
		}
	}
}
