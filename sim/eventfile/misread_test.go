package eventfile

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"grind/input"
	"grind/sim/traffic"
	"grind/units"
)

const (
	chatHeader = "player,mini,amount,occurred_at,chat\n"
	noon       = "2026-01-05 12:00:00"
)

func expectRefusal(t *testing.T, err error, want string) {
	t.Helper()
	if !input.IsBad(err) || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v\nwant %s", err, want)
	}
}

func TestWhatCouldBeMisreadIsRefused(t *testing.T) {
	strayQuotes := chatHeader + "Bo,m,3," + noon + ",\"one more\nBo,m,5," + noon + ",ok\nBo,m,10," + noon +
		",round\"\nBo,m,1," + noon + ",bye\n"
	for _, c := range []struct{ text, want string }{
		{strayQuotes, "events.csv:2: a quote opens here and closes on line 4"},
		{replace(strayQuotes, ",", "\t", "\n", "\r\n"), "events.csv:2: a quote opens here"},
		{
			"chat;player;mini;amount;occurred_at\n\n\"a;Bo;m;3;" + noon + "\nb\";Bo;m;5;" + noon + "\n",
			"events.csv:3: a quote opens here",
		},
		{
			"occurred_at\tamount\ta\tb\tplayer\tmini\tc\n" + noon + "\t1\t\"x\ty\"\tBo\tm\tz\n",
			"events.csv:2: a pair of quotes joins two columns",
		},
		{chatHeader + `\N,m,3,` + noon + ",\n", "events.csv:2: column 1 (player): the value is missing"},
		{
			chatHeader + "Bo,NULL,3," + noon + ",\"\"\n",
			"events.csv:2: column 2 (mini): the value is missing: the line has a marker",
		},
		{chatHeader + "#REF!,m,3," + noon + ",\n", "a spreadsheet's error"},
		{chatHeader + "7.65612E+16,m,3," + noon + ",\n", "has been rounded"},
		{header + "1.23457E+18,Bo,m,3," + noon + ",\n", "column 1 (event_id)"},
		{chatHeader + "Bo,m,3,2026010512,\n", `"2026010512" could be 5 January 2026 at 12:00 or Unix seconds`},
		{chatHeader + "Bo,m,3,2601051230,\n", "could be 5 January 2026 at 12:30"},
		{chatHeader + "Bo,m,3,0501261230,\n", "begins with 0"},
		{chatHeader + "Bo,m,3,26/01/05 12:00,\n", "or the year first"},
		{
			"Bo,m,3," + noon + ",hi\n" + chatHeader + "Zed,m,3," + noon + ",\n",
			"events.csv:1: this looks like an event, but the header is below it, on line 2",
		},
		{clean + "e3,Bo,m,1,2026-01-17", "events.csv:5: the file seems to be cut short"},
	} {
		_, err := importText(t, c.text, Options{})
		expectRefusal(t, err, c.want)
	}
}

func TestWhatOnlyResemblesThatIsRead(t *testing.T) {
	for _, c := range []struct{ text, want string }{
		{chatHeader + "Bo,m,3," + noon + ",\"see you,\nat " + noon + ", or so\"\n", ",Bo,m,3,2026-01-05T12"},
		{"chat," + header + "\"a,b,c,d,e,f\n\n\"\"g\"\"\",e1,Bo,\"NULL\",3," + noon + ",\n", `"Bo","NULL","3"`},
		{chatHeader + "\n\n \"null\",m,3," + noon + ",\n", `"null","m"`},
		{chatHeader + "Bo,m,3,1767614400,\nBo,m,3,2026010512,\n", ",2034-03-15T"},
		{chatHeader + "Bo,m,3,26/01/26 12:00,\nBo,m,3,15/01/26 12:00,\n", ",2026-01-26T12"},
		{header + "e1,Bo,m,3," + noon + "\ne2,Bo,m,4," + noon, "e2,Bo,m,4,"},
		{header + "\uFEFFe1,Bo\u200B,m,3," + noon + ",\\N\n", "\ne1,Bo,m,3,2026-01-05T12:00:00Z,2026-01-05T12:00:00Z"},
	} {
		got := tidy(t, c.text, Options{})
		if !strings.Contains(got, c.want) || tidy(t, got, Options{}) != got {
			t.Errorf("%q became\n%s", c.text, got)
		}
	}
}

func TestAMissingIDMergesNoLines(t *testing.T) {
	for _, id := range []string{`\N`, "NULL", `"NULL"`, "null", "NA", "None", "nan", "#N/A", nilUUID} {
		spool, err := importText(t, header+strings.Repeat(id+",Bo,m,3,"+noon+",NULL\n", 2), Options{})
		if err != nil {
			t.Fatal(err)
		}
		if history, _ := spool.History(0, units.Forever, nil); len(history) != 2 || history[1].Repeat {
			t.Errorf("%s: %+v", id, history)
		}
	}
}

func TestYourOwnColumnsAreNotMisread(t *testing.T) {
	own := Options{Format: Around(Column{Name: "region", Kind: Text}, Column{Name: "price", Kind: Fraction})}
	const ownHeader = "player;occurred_at;price;region\n"
	for written, want := range map[string]string{`\N`: "", "NULL": "", `"NULL"`: "NULL", "NA": "NA"} {
		spool, err := importText(t, ownHeader+"Bo;"+noon+";1.300;"+written+"\n", own)
		if err != nil {
			t.Fatal(err)
		}
		if history, _ := spool.History(0, units.Forever, nil); history[0].Mini != want+traffic.PackedSeparator+"1.3" {
			t.Errorf("%s became %q", written, history[0].Mini)
		}
	}
	_, err := importText(t, ownHeader+"Bo;"+noon+";1.300;eu\nBo;"+noon+";2,5;eu\n", own)
	expectRefusal(t, err, `events.csv:3: column 3 (price): "2,5" has a decimal comma, so the point in "1.300"`)
}

func TestANameThatMayMeanNoValueIsNoted(t *testing.T) {
	spool, err := importText(t, chatHeader+"None,m,3,"+noon+",\n", Options{})
	if err != nil || !strings.Contains(fmt.Sprint(spool.Notes), `"None" may stand for a missing value`) {
		t.Error(spool, err)
	}
}

func TestATruthValueInJSONIsReadForAFieldOfYourOwn(t *testing.T) {
	line := `{"player": "Bo", "occurred_at": "` + noon + `", "gift": true}`
	spool, err := importText(t, line, Options{Format: Around(Column{Name: "gift", Kind: Bool})})
	if err != nil {
		t.Fatal(err)
	}
	if history, _ := spool.History(0, units.Forever, nil); history[0].Mini != "true" {
		t.Errorf("got %q", history[0].Mini)
	}
}

// Whatever quotes and markers a file has, each of its lines is an event or the file is refused.
func TestNoLineOfAnExportWithoutQuotingIsLost(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	chats := []string{
		"", "hi", `"hi`, `hi"`, `"hi"`, `"`, `""`, "NULL", `"NULL"`, ` NULL`, `\N`, strings.Repeat("x", 70_000),
	}
	chat := func() string { return chats[random.IntN(len(chats))] }
	read := 0
	for range 1000 {
		text := "before\tplayer\tmini\tamount\toccurred_at\tevent_id\tafter\n"
		lines := 1 + random.IntN(3)
		for range lines {
			id := []string{"", "NULL", `"null"`}[random.IntN(3)]
			text += strings.Join([]string{chat(), "Bo", "m", "1", noon, id, chat()}, "\t") +
				strings.Repeat("\n", 1+random.IntN(2))
		}
		if random.IntN(2) == 0 {
			text = strings.ReplaceAll(text, "\t", ",")
		}
		p := newParser(newTable(grantFormat(), nil), "")
		if err := p.read("events.csv", strings.NewReader(text), func(*record) error { return nil }); err != nil {
			continue
		}
		read++
		if p.lines != int64(lines) {
			t.Fatalf("%d events in %.500q", p.lines, text)
		}
	}
	if read < 100 {
		t.Errorf("only %d files were read", read)
	}
}

func TestATextColumnThatIsAlwaysEmptyIsNoted(t *testing.T) {
	own := Options{Format: Around(Column{Name: "region", Kind: Text}, Column{Name: "shop", Kind: Text})}
	spool, err := importText(t, "player,occurred_at,region,shop\nBo,"+noon+",,Hat\u00A0Shop\n", own)
	if err != nil || !strings.Contains(fmt.Sprint(spool.Notes), ": region is empty on every line") {
		t.Fatal(spool, err)
	}
	if history, _ := spool.History(0, units.Forever, nil); history[0].Mini != traffic.PackedSeparator+"Hat Shop" {
		t.Errorf("got %q", history[0].Mini)
	}
}
