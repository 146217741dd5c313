package custom_test

import (
	"fmt"
	"strings"
	"testing"

	"grind/service/custom"
)

func TestWhatIsBoundInCQL(t *testing.T) {
	fields := []custom.Field{{Name: "n", Kind: custom.Int}}
	call := &custom.Call{Player: `a"b`, Event: &custom.Event{Values: []custom.Value{custom.IntOf(7)}}}
	const epoch = "1970-01-01T00:00:00.000Z"
	for written, want := range map[string]string{
		`(bigint):n + (bigint) :n`:             `(bigint)? + (bigint) ? [7 7]`,
		`{(int):n, (frozen<list<int>>):n}`:     `{(int)?, (frozen<list<int>>)?} [7 7]`,
		`{a:true, 'b':uuid(), (1,2):x, :n::n}`: `{a:true, 'b':uuid(), (1,2):x, ?:?} [7 7]`,
		`'it''s {player}:{n}', :n, '{"a": 1}'`: `?, ?, '{"a": 1}' [it's a"b:7 7]`,
		`fromJson('["{player}"]')`:             `fromJson(?) [["a\"b"]]`,
		`$${player}$$`:                         `$${player}$$ []`,
		`toTimestamp(now()), currentDate()`:    `(timestamp)?, (date)? [` + epoch + ` ` + epoch + `]`,
		`toUnixTimestamp( NOW() ), now()`:      `(bigint)?, (timeuuid)? [` + epoch + ` 13814000-1dd2-11b2-`,
		`'{plyer}'`:                            `unknown parameter :plyer`,
	} {
		const start = "INSERT INTO t VALUES "
		spec := custom.Spec{Write: &custom.Node{Value: custom.TextOf(start + written)}}
		design, err := custom.Compile(spec, custom.CQL, fields, &custom.Expect{Op: custom.Sum, Of: fields[0]})
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprint(design.Write[0].CQL, " ", design.Args(design.Write[0], call))
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s gives %s, want %s", written, got, want)
		}
	}
}
