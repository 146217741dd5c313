//go:build databases

package valkey_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"grind/docker"
	"grind/input"
	"grind/reports/result"
	"grind/scenarios"
	"grind/service/store"
	"grind/sim"
	"grind/units"
)

const ownTraffic = `
traffic:
  players: 8
  weeks: 2
  per_week: 15
  fields: {currency: {one_of: [gold, "007", "a \"b\""]}, amount: {int: [-50, 200]}, blob: {bytes: 3}}
  races: 5%
  delivery: {late: 5%, max: 2d, duplicates: 10%}
measure: {ages: [], rate: 400, duration: 100ms}
`

const byCurrency = "{sum: amount, by: [currency]}"

// ownDesign is a variant, and what its read must give.
type ownDesign struct{ expect, write, read string }

func (d ownDesign) run(t *testing.T, cluster *docker.Cluster) (*result.Result, error) {
	text := fmt.Sprintf("%sexpect: %s\nvariants:\n  - name: own\n    write: [%s]\n    read: [%s]\n", ownTraffic,
		d.expect, d.write, d.read)
	s, err := scenarios.Load(saved(t, text), scenarios.Overrides{Store: urlOf(cluster)})
	if err != nil {
		return nil, err
	}
	return sim.Run(t.Context(), s, sim.Options{})
}

const (
	putEntry    = `[HSET, "w:{player}", ":event_id", {currency: ":currency", amount: ":amount"}]`
	readEntries = `[HVALS, "w:{player}"]`
	addAmount   = `[HINCRBY, "w:{player}", ":currency", ":amount"]`
	readTotals  = `[HGETALL, "w:{player}"]`
	// An entry is a key of its own, which the list of a player's entries points to.
	listEntry = `[SADD, "ids:{player}", ":event_id"]`
	readByID  = `{command: [SMEMBERS, "ids:{player}"], as: ids, lookup: true}, ` +
		`{command: [GET, "e:{ids.value}"], each: ids}`
)

func addOnce(receipt string) string {
	return `{command: ` + receipt + `, as: new}, {command: ` + addAmount + `, if: new}`
}

func TestOwnDesignsGetTheVerdictsThatTheyDeserve(t *testing.T) {
	const lastWeek, right = "{sum: amount, within: 7d}", ""
	expiring := func(words string) string { return `[SET, "e:{event_id}", ":amount", ` + words + `], ` + listEntry }
	cases := map[string]struct {
		ownDesign
		cause result.Cause
	}{
		"entries in JSON": {ownDesign{byCurrency, putEntry, readEntries}, right},
		"bytes in JSON": {
			ownDesign{
				"{count: true, by: [blob]}", `[SADD, "w:{player}", {id: ":event_id", blob: ":blob"}]`,
				`[SMEMBERS, "w:{player}"]`,
			}, right,
		},
		"a count of ids":        {ownDesign{"{count: true}", listEntry, `[SMEMBERS, "ids:{player}"]`}, right},
		"a count by the server": {ownDesign{"{count: true}", listEntry, `[SCARD, "ids:{player}"]`}, right},
		"a shared board": {
			ownDesign{
				"{max: amount, by: [currency]}", `[zadd, "board:{currency}", GT, ":amount", ":player"]`,
				`{command: [ZSCORE, "board:{currency}", ":player"], each: currency}`,
			}, right,
		},
		"the latest by its score": {
			ownDesign{
				"{latest: amount}", `[ZADD, "w:{player}", ":occurred_at", {id: ":event_id", amount: ":amount"}]`,
				`{command: [ZRANGE, "w:{player}", 0, -1, WITHSCORES], reply: [entry, occurred_at]}`,
			}, right,
		},
		"a script with many keys": {ownDesign{byCurrency, putEntry + `, {keys: [a, b, c], script: "
      redis.call('MSET', KEYS[1], 'x', KEYS[2], 'y'); redis.call('DEL', unpack(KEYS));
      redis.call('ZUNIONSTORE', KEYS[1], 2, KEYS[2], KEYS[3], 'WEIGHTS', 1, 2)"}`, readEntries}, right},
		"a counter": {ownDesign{byCurrency, addAmount, readTotals}, result.Redelivery},
		"a receipt in a set": {
			ownDesign{byCurrency, addOnce(`[SADD, "r:{player}", ":event_id"]`), readTotals}, right,
		},
		"a receipt that lasts": {
			ownDesign{byCurrency, addOnce(`[SET, "r:{event_id}", 1, NX, EX, 604800]`), readTotals}, right,
		},
		"a receipt that does not": {
			ownDesign{byCurrency, addOnce(`[SET, "r:{event_id}", 1, NX, PX, 1]`), readTotals}, result.ExpiredReceipt,
		},
		"a window":                 {ownDesign{lastWeek, expiring(`EX, ":ttl"`), readByID}, right},
		"a window by its date":     {ownDesign{lastWeek, expiring(`PXAT, ":expires_at"`), readByID}, right},
		"a window that is short":   {ownDesign{lastWeek, expiring(`EX, 86400`), readByID}, result.Expired},
		"a window that never ends": {ownDesign{lastWeek, expiring(`NX`), readByID}, result.Outlived},
		"a lifetime that is lifted": {
			ownDesign{"{sum: amount}", expiring(`EX, 60`) + `, [PERSIST, "e:{event_id}"]`, readByID}, right,
		},
		"a script with a lifetime": {ownDesign{lastWeek, `{keys: ["e:{event_id}"], args: [":amount", ":ttl"], script: "
      redis.call('setex', KEYS[1], 5, ARGV[1]); server.call('expire', KEYS[1], ARGV[2], 'GT');
      assert(#ARGV == 2 and redis.call('ttl', KEYS[1]) == math.max(ARGV[2], 5))"}, ` + listEntry, readByID}, right},
	}
	onEachServer(t, func(t *testing.T, _ store.Address, cluster *docker.Cluster) {
		for name, c := range cases {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				r, err := c.run(t, cluster)
				must(t, err)
				v := r.Variants[0]
				isExplained := slices.ContainsFunc(v.Audit.Examples,
					func(e result.Example) bool { return e.Cause == c.cause })
				if v.HasErrors() || c.cause == right && v.Audit.PlayersWrong+v.AllAnswers().WrongAnswers > 0 ||
					c.cause != right && !isExplained {
					t.Errorf("want the cause %q, got %+v\nand the answers %+v", c.cause, v.Audit, v.AllAnswers())
				}
			})
		}
	})
}

func TestExpiredKeysTakeNoMemory(t *testing.T) {
	memory := func(seconds units.Count) int64 {
		write := fmt.Sprintf(`[SET, "e:{event_id}", ":amount", EX, %d], [SET, "last:{player}", ":amount"]`, seconds)
		r, err := ownDesign{"{sum: amount}", write, `[GET, "last:{player}"]`}.run(t, sharedCluster(t, store.Valkey))
		must(t, err)
		return *r.Variants[0].Storage.MemoryBytes
	}
	if day, year := memory(86_400), memory(31_536_000); day > year/2 {
		t.Errorf("keys that last a day take %d bytes, and those that last a year %d", day, year)
	}
}

func TestAStepThatReachesOutsideItsKeysIsRefused(t *testing.T) {
	script := func(text string) string { return fmt.Sprintf(`{keys: ["w:{player}"], script: %q}`, text) }
	const outside, undeclared = "beyond the variant's own keys", "not among the keys of its step"
	writes := map[string]string{
		`[FLUSHALL]`: outside, `[flushdb, ASYNC]`: outside, `[KEYS, "*"]`: outside, `[SCAN, 0]`: outside,
		`[CONFIG, SET, maxmemory, 1]`: outside, `[SELECT, 1]`: outside, `[SORT, w, BY, "*", STORE, theirs]`: outside,
		`[COPY, w, theirs, DB, 1]`:                 outside,
		`[EVAL, "return 1", 0]`:                    "with script, keys and args",
		`[HSETT, w, a, 1]`:                         `did you mean "HSET"`,
		`[":currency", w]`:                         "a command as a list",
		`HSET`:                                     "a command as a list",
		`[HSET, {player}, a, 1]`:                   "in quotes",
		`[GET]`:                                    "needs a key",
		`[HSET, w]`:                                "wrong number of arguments",
		`[ZUNIONSTORE, w, ":amount", a, theirs]`:   "must be written out",
		`[SET, "e:{player}", 1, ":currency", 5]`:   "must be written out",
		`[SET, everyone, 1, EX, 5]`:                "needs the player",
		`[EXPIREAT, "w:{player}", ":occurred_at"]`: "takes seconds",
		`{script: "return 1"}`:                     "needs keys",
		script(`return (`):                         "refuses this",
		script(`if false then redis.call("flushall") end`):                 outside,
		script(`redis.call('FLUSH' .. 'ALL')`):                             "not a command that this step may use",
		script(`redis.call('DEL', 'theirs')`):                              undeclared,
		script(`server.pcall('DEL', KEYS[1], 'theirs')`):                   undeclared,
		script(`redis.call('SET', KEYS[1] .. ':more', 1)`):                 undeclared,
		script(`KEYS[1] = 'theirs'; redis.call('DEL', KEYS[1])`):           undeclared,
		script(`redis.call('ZUNIONSTORE', KEYS[1], 2, KEYS[1], 'theirs')`): undeclared,
		script(`_G.redis.call('DEL', 'theirs')`):                           "nil value",
		script(`loadstring('return redis')().call('DEL', 'theirs')`):       "nil value",
	}
	onEachServer(t, func(t *testing.T, _ store.Address, cluster *docker.Cluster) {
		other := bareClient(t, cluster)
		other.do("SET", "theirs", "kept")
		before := other.keys()
		refused := func(d ownDesign, want string) {
			t.Helper()
			_, err := d.run(t, cluster)
			if !input.IsBad(err) || !strings.Contains(err.Error(), want) ||
				!strings.Contains(err.Error(), "own.yaml:") {
				t.Errorf("%+v: want %q and its line, got: %v", d, want, err)
			}
		}
		for write, want := range writes {
			refused(ownDesign{byCurrency, write, readEntries}, want)
		}
		refused(ownDesign{byCurrency, putEntry, `[DEL, "w:{player}"]`}, "cannot be a step of the read")
		refused(ownDesign{byCurrency, putEntry, script(`redis.call('DEL', KEYS[1])`)}, "cannot be a step of the read")

		// These are allowed, and reach only a key of that name inside the prefix.
		_, err := ownDesign{byCurrency, putEntry + `, [MSET, a, 1, theirs, 2], [DEL, a, theirs]`, readEntries}.run(t,
			cluster)
		must(t, err)
		if value, _ := other.do("GET", "theirs").ToString(); value != "kept" || !slices.Equal(other.keys(), before) {
			t.Errorf("another's key holds %q, and the keys are %q", value, other.keys())
		}
	})
}

func TestTheStarterIsRight(t *testing.T) {
	text, err := scenarios.StarterText("valkey")
	must(t, err)
	s, err := scenarios.Load(saved(t, string(text)), scenarios.Overrides{
		Players: new(units.Count(10)), Weeks: new(units.Count(2)), Duration: new(100 * units.Millisecond),
	})
	must(t, err)
	r := run(t, s, sim.Options{Cluster: sharedCluster(t, store.Valkey)})
	for _, v := range r.Variants {
		if v.Audit.PlayersChecked != 10 || v.Audit.PlayersWrong > 0 || len(v.Check.Warnings) > 0 {
			t.Errorf("%s: %+v, %+v", v.Name, v.Audit, v.Check)
		}
	}
}
