package valkey

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	driver "github.com/valkey-io/valkey-go"

	"grind/service/custom"
	"grind/units"
)

// The server expires keys only by its own clock, while each of grind's players is at a simulated time of their own. So
// each deadline is stored centuries later than it is. The server still keeps it by its own rules, under which a SET
// clears it and an INCR does not, and the guard judges it by the time of each request.

const deadlineShift = 300 * 365 * units.Day

// lifetimeUnit returns the unit of the number that follows a command or an option which makes a key expire. That is 0
// for one that takes a date.
func lifetimeUnit(word string) (_ units.Duration, expires bool) {
	switch word {
	case "EX", "EXPIRE", "SETEX":
		return units.Second, true
	case "PX", "PEXPIRE", "PSETEX":
		return units.Millisecond, true
	case "EXAT", "EXPIREAT", "PXAT", "PEXPIREAT":
		return 0, true
	}
	return 0, false
}

// literal returns a word that has no parameter in it, in capitals, or else "".
func literal(word *custom.Template) string {
	if word.Shape != custom.Scalar || len(word.Args()) > 0 {
		return ""
	}
	return strings.ToUpper(word.Value.String())
}

// lifetimeIn returns how long a step has its key last, or 0 if that is not a plain number.
func lifetimeIn(c *custom.KeyCommand) (_ units.Duration, expires bool) {
	if c.Script != "" {
		return 0, slices.ContainsFunc(wordsIn(c.Script), func(word string) bool {
			_, expires := lifetimeUnit(word)
			return expires
		})
	}
	name := literal(c.Words[0])
	if unit, expires := lifetimeUnit(name); expires && len(c.Words) > 2 {
		return unit * wholeNumber(c.Words[2]), true
	}
	firstOption := map[string]int{"SET": 3, "GETEX": 2}[name]
	for i := firstOption; firstOption > 0 && i+1 < len(c.Words); i++ {
		if unit, expires := lifetimeUnit(literal(c.Words[i])); expires {
			return unit * wholeNumber(c.Words[i+1]), true
		}
	}
	return 0, false
}

// wholeNumber is 0 for a word that is anything else.
func wholeNumber(word *custom.Template) units.Duration {
	n, _ := strconv.ParseInt(literal(word), 10, 64)
	return units.Duration(max(n, 0))
}

// Lifetimes implements custom.Expirer.
func (e ownEngine) Lifetimes() (lifetimes []units.Duration) {
	for _, step := range e.design.Steps() {
		if lifetime, expires := lifetimeIn(step.KeyCommand); expires {
			lifetimes = append(lifetimes, lifetime)
		}
	}
	slices.Sort(lifetimes)
	return slices.Compact(lifetimes)
}

const removeExpiredScript = `for _, key in ipairs(KEYS) do
  local deadline = redis.call('PEXPIRETIME', key)
  if deadline >= 0 and deadline <= tonumber(ARGV[1]) then redis.call('UNLINK', key) end
end
return 0`

// RemoveExpired implements custom.Sweeper.
func (e ownEngine) RemoveExpired(ctx context.Context, now units.Time) error {
	script := driver.NewLuaScript(removeExpiredScript)
	err := e.eachPage(ctx, func(keys []string) error {
		return script.Exec(ctx, e.client, keys, []string{fmt.Sprint(int64(now.Add(deadlineShift)))}).Error()
	})
	if err != nil {
		return fmt.Errorf("removing the keys that have expired: %w", err)
	}
	return nil
}
