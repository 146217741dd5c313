package eventfile

import (
	"bytes"
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"grind/input"
	"grind/sim/traffic"
	"grind/units"
)

const (
	header = "event_id,player,mini,amount,occurred_at,delivered_at\n"
	body   = `e1,Zoë,Gnoll Brute,3,2026-01-05T14:00:00Z,2026-01-05T14:00:00Z
e2,Bo,S.A.F.E. Pilot,-1300,2026-01-15T23:59:00Z,2026-01-16T00:03:00Z
e1,Zoë,Gnoll Brute,3,2026-01-05T14:00:00Z,2026-01-16T09:30:00Z
`
	clean = header + body
)

func grantFormat() Format {
	format := Around(Column{Name: "mini", Kind: Label}, Column{Name: "amount", Kind: Amount})
	format.WithoutHeader = format.Names()
	return format
}

func importText(t *testing.T, text string, options Options) (*Spool, error) {
	t.Helper()
	return importTexts(t, options, text)
}

// importTexts saves them as events.csv, events2.csv and so on.
func importTexts(t *testing.T, options Options, texts ...string) (*Spool, error) {
	t.Helper()
	var paths []string
	for i, text := range texts {
		name := "events.csv"
		if i > 0 {
			name = fmt.Sprintf("events%d.csv", i+1)
		}
		paths = append(paths, filepath.Join(t.TempDir(), name))
		if err := os.WriteFile(paths[i], []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	options.Scratch = t.TempDir()
	if options.Format.Columns == nil {
		options.Format = grantFormat()
	}
	spool, err := Import(t.Context(), paths, options)
	t.Cleanup(func() {
		if err == nil {
			_ = spool.Close()
		}
		if left, _ := os.ReadDir(options.Scratch); len(left) > 0 {
			t.Errorf("left behind: %v", left)
		}
	})
	return spool, err
}

func export(t *testing.T, source traffic.Source, format string) string {
	t.Helper()
	var out bytes.Buffer
	writer, _ := NewWriter(&out, format, grantFormat())
	err := source.Stream(t.Context(), nil, func(d traffic.Addressed, name string) error {
		return writer.Write(Line{d.Delivery, source.Name(d.Player), name, []string{d.Mini, fmt.Sprint(d.Amount)}})
	})
	if err = cmp.Or(err, writer.Flush()); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// tidy reads a file and writes it again.
func tidy(t *testing.T, text string, options Options) string {
	t.Helper()
	spool, err := importText(t, text, options)
	if err != nil {
		t.Fatal(err)
	}
	return export(t, spool, "csv")
}

func replace(text string, pairs ...string) string { return strings.NewReplacer(pairs...).Replace(text) }

// respell rewrites every time; $1 to $6 are year, month, day, hour, minute and second.
func respell(pattern string) string {
	return regexp.MustCompile(`(\d{4})-(\d\d)-(\d\d)T(\d\d):(\d\d):(\d\d)Z`).ReplaceAllString(clean, pattern)
}

func TestFilesAsPeopleSaveThemReadLikeACleanOne(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(replace(clean, ",", "\t", "\n",
		"\r\n"))
	for name, text := range map[string]string{
		"clean":                clean,
		"Excel's CSV UTF-8":    "\uFEFF" + replace(clean, "\n", "\r\n"),
		"Excel's Unicode text": utf16,
		"Excel in Germany":     "sep=;\n" + replace(respell("$3.$2.$1 $4:$5"), ",", ";", "-1300", "-1300,00"),
		"Excel in America": replace(respell("$2/$3/$1 $4:$5"), "01/", "1/", "/05", "/5", " 14:00", " 2:00 PM",
			" 09:30", " 9:30 AM"),
		"Excel in Britain":    respell("$3/$2/$1 $4:$5:$6"),
		"Excel in Japan":      respell("$1/$2/$3 $4:$5"),
		"old Mac line ends":   replace(clean, "\n", "\r"),
		"cqlsh with a header": replace(respell("$1-$2-$3 $4:$5:$6.000+0000"), "\n", "\r\n"),
		"cqlsh without one":   strings.TrimPrefix(respell("$1-$2-$3 $4:$5:$6.000000+0000"), header),
		"psql":                respell("$1-$2-$3 $4:$5:$6+00"),
		"another zone":        replace(clean, "2026-01-15T23:59:00Z", "2026-01-16T05:29:00+05:30"),
		"Unix time": replace(clean, "2026-01-15T23:59:00Z", "1768521540", "2026-01-16T00:03:00Z",
			"1768521780000"),
		"microseconds":           replace(clean, "23:59:00Z", "23:59:00.000999Z"),
		"a title and empty rows": "XP export, January\n,,,,,\n\n" + header + "\n,,,,,\n" + body + "  \n",
		"headings as words":      "Event ID, Player ,MINI,Amount,occurredAt,Delivered-At\n" + body,
		"spaces and quotes": replace(clean, ",Bo,", `, "Bo",`, ",3,", ", 3 ,", "Gnoll Brute",
			"Gnoll\u00A0Brute"),
		"an extra column":          replace(clean, "_at\n", "_at,note\n", "Z\n", "Z,\"two\nlines\"\n"),
		"a trailing separator":     replace(clean, "\n", ",\n"),
		"two exports joined":       replace(clean, "e2,", header+"e2,"),
		"decomposed accents, once": strings.Replace(clean, "Zoë", "Zoe\u0308", 1),
		"dressed numbers":          replace(clean, ",3,", ",3.0,", "-1300", "\u22121.3E+03"),
		"delivered_at left empty":  strings.Replace(clean, "Z,2026-01-05T14:00:00Z", "Z,", 1),
		"JSON Lines": `{"event_id":"e1","player":"Zo\u00eb","mini":"Gnoll Brute","amount":3,` +
			`"occurred_at":"2026-01-05T14:00:00Z","delivered_at":null}` + "\n\n" +
			`{"_id":{"$oid":"1"},"eventId":"e2","Player":"Bo","mini":"S.A.F.E. Pilot",` +
			`"amount":{"$numberLong":"-1300"},"occurred_at":{"$date":"2026-01-15T23:59:00Z"},` +
			`"delivered_at":{"$date":{"$numberLong":"1768521780000"}}}` + "\n" +
			`{"delivered_at":"2026-01-16T09:30:00Z","event_id":"e1","player":"Zoë","mini":"Gnoll Brute",` +
			`"amount":"3","occurred_at":"2026-01-05T14:00:00Z"}`,
	} {
		t.Run(name, func(t *testing.T) {
			if got := tidy(t, text, Options{}); got != clean {
				t.Errorf("got\n%s", got)
			}
		})
	}
}

func TestCqlshEscapesAreUndone(t *testing.T) {
	got := tidy(t, `e1,"Big \"A\", Jr",a\\b,3,2026-01-05 14:00:00.000+0000,`+"\r\n", Options{})
	if want := header + `e1,"Big ""A"", Jr",a\b,3,2026-01-05T14:00:00Z,2026-01-05T14:00:00Z` + "\n"; got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestBadInputIsRefusedWithItsPlace(t *testing.T) {
	line := func(fields string) string { return clean + fields + "\n" }
	object := `{"player":"a","mini":"m","amount":1,"occurred_at":"2026-01-05T14:00:00Z"}` + "\n"
	for text, want := range map[string]string{
		"":                               "events.csv: the file is empty",
		header:                           "has a header but no events",
		"PK\x03\x04\x00\x00":             "this is not text",
		"a,b,c\n1,2,3\n":                 "events.csv:1: no header",
		replace(clean, ",mini", ",unit"): "events.csv:1: the header has no column mini",
		"title\n" + replace(clean, "delivered_at",
			"delivered"): `events.csv:2: unknown column "delivered": did you mean "delivered_at"?`,
		replace(clean, "event_id",
			"Player"): "events.csv:1: column 2: player is also column 1",
		"Bo,2026-01-05 14:00:00+0000,e1,3,2026-01-05 14:00:00+0000,Gnoll\n": "WITH HEADER = true",
		line(
			"e3,Bo,m,three,2026-01-05T14:00:00Z,",
		): `events.csv:5: column 4 (amount): "three" is not a whole number`,
		"\n\n" + line(
			"e3,Bo,m,2.5,2026-01-05T14:00:00Z,",
		): `events.csv:7: column 4 (amount): "2.5" is not a whole number`,
		line("e3,Bo,m,1.000,2026-01-05T14:00:00Z,"):                "thousands separator or a decimal mark",
		line("e3,Bo,m,99999999999999999999,2026-01-05T14:00:00Z,"): "beyond the limit",
		line("e3,,m,1,2026-01-05T14:00:00Z,"): "events.csv:5: column 2 (player): " +
			"the value is missing",
		line("e3,Zo\xeb,m,1,2026-01-05T14:00:00Z,"):                 "is not UTF-8",
		line("e3,\x1b[31mBo,m,1,2026-01-05T14:00:00Z,"):             "control character",
		line("e3,Bo,m,1,2026-02-30T14:00:00Z,"):                     "events.csv:5: column 5 (occurred_at)",
		line("e3,Bo,m,1,2026-01-05T14:00:00Z,46027.58"):             "events.csv:5: column 6 (delivered_at)",
		line("e3,Bo,m,1,2026-01-05T14:00:00Z,0001-01-01T00:00:00Z"): "not in the years",
		line("e3,Bo,m,1,01/02/2026 14:00,"):                         "--date-order",
		line("e3,Bo,m,1,13/02/2026 14:00,02/14/2026 14:00"):         "events.csv:5: column 6",
		line("e3,Bo,m,1,2026-01-05T14:00:00Z,,more"):                "events.csv:5: column 7",
		line(`e3,"Bo,m,1,2026-01-05T14:00:00Z,`):                    "events.csv:5: column",
		line(`e3,"` + strings.Repeat("x\n", 1<<20)): "events.csv:5: " +
			"the line is longer than 1 MiB",
		line(
			"e2,Bo,S.A.F.E. Pilot,4,2026-01-15T23:59:00Z,",
		): `events.csv:5: event_id "e2" has two different contents`,
		line("e2,Zoë,S.A.F.E. Pilot,-1300,2026-01-15T23:59:00Z,"): `line 3: player "Bo"`,
		object + `{"player":"a"`:                                  "events.csv:2: not valid JSON Lines",
		object + replace(object, ":1,",
			":true,"): "events.csv:2: column 35 (amount): must be a string or a number",
		object + replace(object, `"mini":"m",`,
			""): "events.csv:2: column mini: the value is missing",
		object + replace(object, `"mini"`, `"amount"`): "the key comes twice",
		replace(object, "}", `,"deliverd_at":"x"}`):    `did you mean "delivered_at"`,
		"// January\n" + object:                        "events.csv:1: not valid JSON Lines",
		line("(3 rows)"):                               `events.csv:5: "(3 rows)" is not an event`,
		line("e3,Bo,m,1,26-01-05 14:00,"):              "the year first or last",
		"[" + object + "]":                             "one JSON array",
	} {
		if _, err := importText(t, text, Options{}); err == nil || !input.IsBad(err) ||
			!strings.Contains(err.Error(), want) {
			t.Errorf("%.200q:\n got %v\nwant %s", text, err, want)
		}
	}
}

func TestDateOrderSettlesAnAmbiguousDate(t *testing.T) {
	for order, want := range map[DateOrder]string{DayFirst: "2026-02-01T14", MonthFirst: "2026-01-02T14"} {
		if got := tidy(t, header+"e1,Bo,m,1,01/02/2026 14:00,", Options{DateOrder: order}); !strings.Contains(got,
			want) {
			t.Errorf("%s: got %s", order, got)
		}
	}
}

func TestWithoutIDsEveryLineIsItsOwnEventAndAssumptionsAreNoted(t *testing.T) {
	spool, err := importText(t, "player,mini,amount,occurred_at,client_id,deleted_at\n"+
		strings.Repeat("Bo,m,1,2026-01-05 14:00\n", 2)+"bo,m,1,2026-01-05 14:00\n", Options{})
	if err != nil {
		t.Fatal(err)
	}
	history, _ := spool.History(0, units.Forever, nil)
	if len(history) != 2 || history[0].ID == history[1].ID || history[1].Repeat ||
		!strings.HasPrefix(spool.EventName(0, history[0].ID), "line ") {
		t.Errorf("got %+v", history)
	}
	for _, want := range []string{
		"no line has a delivered_at", "no line has an event_id", "read as UTC", `"Bo" and "bo"`,
	} {
		if !strings.Contains(fmt.Sprint(spool.Notes), want) {
			t.Errorf("no note of %q in %q", want, spool.Notes)
		}
	}
}

func TestAFormulaStaysTextAndReadsBack(t *testing.T) {
	written := tidy(t, header+"@e1,=cmd(),-mini,-3,2026-01-05T14:00:00Z,\n", Options{})
	if !strings.Contains(written, "\n'@e1,'=cmd(),'-mini,-3,") || tidy(t, written, Options{}) != written {
		t.Errorf("got\n%s", written)
	}
}

func TestShuffledLinesSortedOnDiskGiveTheGeneratorsHistories(t *testing.T) {
	config := traffic.Defaults()
	config.Players, config.Weeks, config.Races = 30, 2, 0.1
	config.Delivery.Late = 0.2
	config.Delivery.Duplicates = 0.1
	generator := traffic.NewGenerator(config, 1)
	for format, headerLines := range map[string]int{"csv": 1, "jsonl": 0} {
		original := export(t, generator, format)
		lines := slices.Collect(strings.Lines(original))
		data := lines[headerLines:]
		rand.New(rand.NewPCG(1, 1)).Shuffle(len(data), func(i, j int) { data[i], data[j] = data[j], data[i] })

		spool, err := importText(t, strings.Join(lines, ""), Options{sortChunk: 200})
		if err != nil {
			t.Fatal(err)
		}
		for player := range generator.Players() {
			want, _ := generator.History(player, units.Forever, nil)
			if got, _ := spool.History(player, units.Forever, nil); !slices.Equal(got, want) {
				t.Fatalf("%s: player %d differs", format, player)
			}
		}
		if export(t, spool, format) != original {
			t.Errorf("%s did not survive the round trip", format)
		}
	}
}
