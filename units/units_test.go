package units_test

import (
	"testing"
	"time"

	"grind/units"
)

func TestCount(t *testing.T) {
	for text, want := range map[string]units.Count{
		"0": 0, "250": 250, "010": 10, "10k": 10_000, "10K": 10_000, "1M": 1e6, "1m": 1e6, "1.5M": 1_500_000,
		"1.1k":      1100,
		"1,000,000": 1e6, "1_000": 1000, "1e6": 1e6, "12.0": 12,
	} {
		var got units.Count
		if err := got.UnmarshalText([]byte(text)); err != nil || got != want {
			t.Errorf("%q: got %d, %v; want %d", text, got, err, want)
		}
	}
	for _, text := range []string{"", "-1", "1.5", "10.000", "1,5k", "many", "1e30", "0x10", "NaN"} {
		if err := new(units.Count).UnmarshalText([]byte(text)); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}

func TestShare(t *testing.T) {
	for text, want := range map[string]string{"1%": "1%", "0.5 %": "0.5%", "0.07": "7%", "0": "0%", "100%": "100%"} {
		var got units.Share
		if err := got.UnmarshalText([]byte(text)); err != nil || got.String() != want {
			t.Errorf("%q: got %s, %v; want %s", text, got, err, want)
		}
	}
	for _, text := range []string{"1", "20", "101%", "-1%", "NaN", "NaN%", ""} {
		if err := new(units.Share).UnmarshalText([]byte(text)); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}

func TestDuration(t *testing.T) {
	for text, want := range map[string]units.Duration{
		"0": 0, "500ms": 500, "1h30m": 90 * units.Minute, "3d": 3 * units.Day, "2w 1d": 15 * units.Day,
		"1.5H": 90 * units.Minute,
	} {
		var got, again units.Duration
		if err := got.UnmarshalText([]byte(text)); err != nil || got != want {
			t.Errorf("%q: got %s, %v; want %s", text, got, err, want)
		}
		if err := again.UnmarshalText([]byte(got.String())); err != nil || again != want {
			t.Errorf("%s did not read back: %v", got, err)
		}
	}
	for _, text := range []string{"", "5", "-1h", "1us", "soon"} {
		if err := new(units.Duration).UnmarshalText([]byte(text)); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}

func TestPeriodsStartAtMidnightAndOnMonday(t *testing.T) {
	thursday := units.TimeOf(time.Date(2026, 1, 8, 13, 30, 0, 0, time.UTC))
	for _, c := range []struct {
		got  units.Time
		want string
	}{
		{thursday.Floor(units.Day), "2026-01-08T00:00:00Z"},
		{thursday.Floor(units.Week), "2026-01-05T00:00:00Z"},
		{thursday.Next(6 * units.Hour), "2026-01-08T18:00:00Z"},
		{thursday.Floor(units.Day).Next(units.Day), "2026-01-09T00:00:00Z"},
		{units.Time(1).Floor(units.Week), "1969-12-29T00:00:00Z"},
	} {
		if c.got.String() != c.want {
			t.Errorf("got %s, want %s", c.got, c.want)
		}
	}
}
