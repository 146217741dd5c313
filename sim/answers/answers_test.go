package answers_test

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"grind/reports/result"
	"grind/sim/answers"
	"grind/sim/traffic"
	"grind/units"
)

// The tests' domain is a balance for each player, who starts with loadedBalance.
const loadedBalance = 1000

type balance int64

func (b balance) AppendTo(record []byte) []byte { return answers.AppendNumbers(record, int64(b)) }

func (b *balance) Add(d traffic.Addressed) {
	if !d.Repeat {
		*b += balance(d.Amount)
	}
}
func (b *balance) Clone() answers.Truth { return new(*b) }
func (b *balance) Check(read *answers.Read) answers.Verdict {
	return answers.VerdictOf(shown(read) == int64(*b))
}

func (b *balance) Explain(read *answers.Read) string { return fmt.Sprint(shown(read), " for ", *b) }

func shown(read *answers.Read) int64 { return new(answers.Decoder(read.Answer)).Number() }

type referee struct {
	answers.ByPlayer
	asked func(player int, before units.Time)
}

func (referee) WrittenTo(int) units.Time { return 500 }
func (r referee) TruthBefore(_ context.Context, u answers.Unit, before func(int) units.Time) (answers.Truth, error) {
	if r.asked != nil {
		r.asked(int(u), before(int(u)))
	}
	return new(balance(loadedBalance)), nil
}

// recording has one variant, and a clock that the test moves.
type recording struct {
	*answers.Recorder
	log answers.Log
	now time.Time
}

func record(t *testing.T, lag time.Duration) *recording {
	r := &recording{}
	r.Recorder = answers.NewRecorder(t.TempDir(), func() time.Time { return r.now }, []time.Duration{lag})
	r.log = r.Log(0)
	return r
}

func grant(player int, amount int64) *traffic.Addressed {
	id := uuid.NewSHA1(uuid.Nil, fmt.Append(nil, player, amount))
	return &traffic.Addressed{Player: player, Delivery: traffic.Delivery{Event: traffic.Event{ID: id, Amount: amount}}}
}

func repeat(d *traffic.Addressed) *traffic.Addressed {
	again := *d
	again.Repeat = true
	again.At++
	return &again
}

var errLost = errors.New("the reply was lost")

// write does some things while it is in flight, and then ends with err.
func (r *recording) write(d *traffic.Addressed, err error, meanwhile ...func()) {
	_ = r.log.Write(d, func() error {
		for _, do := range meanwhile {
			do()
		}
		return err
	})
}

// read has player 0 see so much above the loaded balance.
func (r *recording) read(above int64) {
	_ = r.log.Read(&traffic.Addressed{}, 0, func() (answers.Answer, error) {
		return balance(loadedBalance + above), nil
	})
}

func (r *recording) reading(above int64) func() { return func() { r.read(above) } }

// inFlight reads while writes of 1, 2, 4 and so on are all in flight.
func (r *recording) inFlight(writes int, above int64) {
	if writes == 0 {
		r.read(above)
		return
	}
	r.write(grant(0, 1<<(writes-1)), nil, func() { r.inFlight(writes-1, above) })
}

func (r *recording) judge(t *testing.T) result.Answers {
	t.Helper()
	found, err := r.Judge(t.Context(), referee{})
	if err != nil {
		t.Fatal(err)
	}
	return found[0]
}

func outcomeOf(a result.Answers) (names []string) {
	for name, count := range map[string]int64{
		"wrong": a.WrongAnswers, "stale": a.StaleAnswers, "passing": a.WrongDuringWrites, "unjudged": a.UnjudgedAnswers,
		"right": a.AnswersChecked - a.WrongAnswers - a.StaleAnswers - a.WrongDuringWrites - a.UnjudgedAnswers,
	} {
		names = append(names, slices.Repeat([]string{name}, int(count))...)
	}
	slices.Sort(names)
	return names
}

func TestEachOutcome(t *testing.T) {
	five, seven := grant(0, 5), grant(0, 7)
	visit := func(r *recording, err error) { _ = r.log.Visit(0, func() error { return err }) }
	for _, c := range []struct {
		name, want string
		lag        time.Duration
		play       func(r *recording)
	}{
		{"what was loaded", "right", 0, func(r *recording) { r.read(0) }},
		{"something else", "wrong", 0, func(r *recording) { r.read(1) }},
		{"an acknowledged write", "right", 0, func(r *recording) { r.write(five, nil); r.read(5) }},
		{"one that is missed", "wrong", 0, func(r *recording) { r.write(five, nil); r.read(0) }},
		{"one that has not begun", "wrong", 0, func(r *recording) { r.read(5); r.write(five, nil) }},
		{"another player's", "wrong", 0, func(r *recording) { r.write(grant(1, 5), nil, r.reading(5)) }},
		{"one in flight", "right right", 0, func(r *recording) { r.write(five, nil, r.reading(0), r.reading(5)) }},
		{"half of one in flight", "passing", 0, func(r *recording) { r.write(five, nil, r.reading(2)) }},
		{"one that failed", "right right", 0, func(r *recording) { r.write(five, errLost); r.read(0); r.read(5) }},
		{"one that failed and was redelivered", "right wrong wrong", 0, func(r *recording) {
			r.write(five, errLost)
			r.write(five, nil)
			r.read(0)
			r.read(5)
			r.read(10)
		}},
		{"a copy that arrives first", "right right", 0, func(r *recording) {
			r.write(repeat(five), nil)
			r.read(5)
			r.write(five, nil)
			r.read(5)
		}},
		{"a copy of what was loaded", "right wrong", 0, func(r *recording) {
			r.write(repeat(five), nil)
			r.read(0)
			r.read(5)
		}},
		{"a job that failed, and then did not", "passing wrong", 0, func(r *recording) {
			visit(r, errLost)
			r.read(1)
			visit(r, nil)
			r.read(1)
		}},
		{"some of six in flight", "right", 0, func(r *recording) { r.inFlight(6, 0b010101) }},
		{"some of seven", "unjudged", 0, func(r *recording) { r.inFlight(7, 0b010101) }},
		{"the first of seven", "right", 0, func(r *recording) { r.inFlight(7, 0b1110000) }},
		{"a miss within the lag, and after it", "stale wrong", time.Second, func(r *recording) {
			r.write(five, nil)
			r.now = r.now.Add(time.Second)
			r.read(0)
			r.now = r.now.Add(1)
			r.read(0)
		}},
		{"a miss under any lag", "stale stale", answers.AnyLag, func(r *recording) {
			r.write(five, nil)
			r.write(seven, nil)
			r.now = r.now.Add(time.Hour)
			r.read(0)
			r.read(7)
		}},
		{"a lag excuses no invention", "wrong", answers.AnyLag, func(r *recording) { r.read(3) }},
		{"a miss of more than is remembered", "stale unjudged", answers.AnyLag, func(r *recording) {
			for n := range int64(100) {
				r.write(grant(0, 1+n), nil)
			}
			r.read(0)
			r.read(99 * 100 / 2)
		}},
	} {
		r := record(t, c.lag)
		c.play(r)
		if got := strings.Join(outcomeOf(r.judge(t)), " "); got != c.want {
			t.Errorf("%s: the answers are %q, and should be %q", c.name, got, c.want)
		}
	}
}

// bank is a store whose operations each take effect at some moment while they are in flight.
type bank struct {
	*recording
	random   *rand.Rand
	balances map[int]int64
	applied  map[uuid.UUID]bool
	// busy counts each player's writes in flight, and begun those that have ever been.
	busy, begun map[int]int
	planted     int64
}

// deliver retries until it is acknowledged. An attempt that fails may have landed.
func (b *bank) deliver(d *traffic.Addressed, pause func()) {
	b.busy[d.Player]++
	b.begun[d.Player]++
	defer func() { b.busy[d.Player]-- }()
	attempt := func() error {
		pause()
		luck := b.random.IntN(10)
		if luck > 0 && !b.applied[d.ID] {
			b.applied[d.ID] = true
			b.balances[d.Player] += d.Amount
		}
		pause()
		if luck < 2 {
			return errLost
		}
		return nil
	}
	for b.log.Write(d, attempt) != nil {
		pause()
	}
}

// look lies about some of the players to whom nothing is being written.
func (b *bank) look(player int, lies float64, pause func()) {
	wasQuiet, begun := b.busy[player] == 0, b.begun[player]
	_ = b.log.Read(&traffic.Addressed{Player: player}, 0, func() (answers.Answer, error) {
		pause()
		seen := balance(loadedBalance + b.balances[player])
		pause()
		if wasQuiet && b.begun[player] == begun && b.random.Float64() < lies {
			b.planted++
			seen++
		}
		return seen, nil
	})
}

func TestASoundStoreIsNeverBlamedAndEveryLieIsCounted(t *testing.T) {
	for seed := range uint64(60) {
		b := &bank{
			recording: record(t, 0), random: rand.New(rand.NewPCG(seed, 1)), balances: map[int]int64{},
			applied: map[uuid.UUID]bool{}, busy: map[int]int{}, begun: map[int]int{},
		}
		players := 1 + b.random.IntN(30)
		atOnce := 1 + b.random.IntN(12)
		lies := float64(seed%2) / 4
		var running []func() (struct{}, bool)
		var sent []*traffic.Addressed
		var reads int64
		for started := 0; started < 600 || len(running) > 0; {
			if started < 600 && len(running) < atOnce {
				started++
				player := b.random.IntN(players)
				kind := b.random.IntN(8)
				next, _ := iter.Pull(func(yield func(struct{}) bool) {
					pause := func() { yield(struct{}{}) }
					switch {
					case kind < 2:
						sent = append(sent, grant(player, 2*b.random.Int64N(1<<40)))
						b.deliver(sent[len(sent)-1], pause)
					case kind == 2 && len(sent) > 0:
						again := repeat(sent[len(sent)-1])
						again.At = units.Time(started)
						b.deliver(again, pause)
					default:
						reads++
						b.look(player, lies, pause)
					}
				})
				running = append(running, next)
			}
			i := b.random.IntN(len(running))
			if _, more := running[i](); !more {
				running = slices.Delete(running, i, i+1)
			}
		}
		found := b.judge(t)
		if found.AnswersChecked != reads || found.WrongAnswers != b.planted || found.WrongDuringWrites > 0 ||
			found.StaleAnswers > 0 || players > atOnce && found.UnjudgedAnswers > 0 {
			t.Errorf("seed %d: of %d reads %d were lies, but the judge found %+v", seed, reads, b.planted, found)
		}
	}
}

func TestTheTruthStartsWhereTheRecordedWritesDo(t *testing.T) {
	r := record(t, 0)
	timed := grant(0, 5)
	timed.At = 123
	r.write(timed, nil)
	r.read(5)
	_ = r.log.Read(&traffic.Addressed{Player: 1}, 0, func() (answers.Answer, error) { return balance(0), nil })
	var asked []string
	_, err := r.Judge(t.Context(), referee{asked: func(player int, before units.Time) {
		asked = append(asked, fmt.Sprint(player, " before ", int64(before)))
	}})
	if want := []string{"0 before 123", "1 before 500"}; err != nil || !slices.Equal(asked, want) {
		t.Errorf("the referee was asked for %q (%v), and should be for %q", asked, err, want)
	}
}

func TestALongRecordingGoesThroughAFileAndLeavesNone(t *testing.T) {
	const players, rounds = 1000, 40
	dir := t.TempDir()
	recorder := answers.NewRecorder(dir, time.Now, []time.Duration{0, 0})
	for round := range int64(rounds) {
		for player := range players {
			for variant := range 2 {
				log := recorder.Log(variant)
				_ = log.Write(grant(player, 1<<round), func() error { return nil })
				_ = log.Read(&traffic.Addressed{Player: player}, 0, func() (answers.Answer, error) {
					if variant == 1 && round >= 30 && player == 7 {
						return balance(round), nil
					}
					return balance(loadedBalance + 2<<round - 1), nil
				})
			}
		}
	}
	found, err := recorder.Judge(t.Context(), referee{})
	want := []result.Answers{
		{AnswersChecked: players * rounds},
		{
			AnswersChecked: players * rounds, WrongAnswers: 10,
			FirstWrongAnswer: fmt.Sprint("30 for ", loadedBalance+2<<30-1),
		},
	}
	if err != nil || !slices.Equal(found, want) {
		t.Errorf("the judge found %+v (%v), and should find %+v", found, err, want)
	}
	if left, _ := os.ReadDir(dir); len(left) > 0 {
		t.Errorf("%v is left behind", left)
	}
}

// BenchmarkRecording is what the check adds to a timed read, and then what it takes to judge one.
func BenchmarkRecording(b *testing.B) {
	recorder := answers.NewRecorder(b.TempDir(), time.Now, []time.Duration{0})
	log, about := recorder.Log(0), grant(0, 5)
	for b.Loop() {
		about.Player = (about.Player + 1) % 100_000
		_ = log.Read(about, 0, func() (answers.Answer, error) { return balance(loadedBalance), nil })
	}
	began := time.Now()
	if _, err := recorder.Judge(b.Context(), referee{}); err != nil {
		b.Fatal(err)
	}
	b.ReportMetric(float64(time.Since(began))/float64(b.N), "ns-to-judge/op")
}
