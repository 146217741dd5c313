package valkey

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	driver "github.com/valkey-io/valkey-go"

	"grind/service/custom"
	"grind/service/meter"
	"grind/service/store"
)

// ownEngine implements custom.Engine.
type ownEngine struct {
	*keySpace
	design *custom.Design
}

// Own returns the engine that runs a user's own steps on one variant's keys.
func (s *Server) Own(variant int) custom.Engine {
	space := s.spaces[variant]
	return ownEngine{space, store.SchemaOf[*custom.Design](space.Variant)}
}

// ExamineOwn makes no request: the server gives no account of a command's work, nor can it try one without its effect.
func (*Server) ExamineOwn(context.Context, int, func(context.Context) error) (store.ReadCost, error) {
	return store.ReadCost{}, nil
}

// ownStatement is a command or a script.
type ownStatement struct {
	ownEngine
	*custom.KeyCommand
	step *custom.Step
	rows rowLayout

	// name is a command's, in capitals, and keyPlaces are those of its words that are keys.
	name      string
	keyPlaces []int
	writes    bool
	// script is nil for a command that is sent as it is. With expires, it is told the traffic's time.
	script  *driver.Lua
	expires bool
}

// Prepare refuses a step that could touch any key but the variant's own.
func (e ownEngine) Prepare(ctx context.Context, step *custom.Step, _ [][]custom.Value) (custom.Statement, error) {
	s := &ownStatement{ownEngine: e, KeyCommand: step.KeyCommand, step: step, expires: len(e.Lifetimes()) > 0}
	check := s.checkCommand
	if s.Script != "" {
		check = s.checkScript
	}
	source, err := check()
	if err != nil {
		return nil, step.Errorf("%w", err)
	}
	s.rows = newRowLayout(step, e.design.Expect)
	if source == "" {
		return s, nil
	}
	s.script = driver.NewLuaScript(source)
	if s.ReadOnly {
		s.script = driver.NewLuaScriptReadOnly(source)
	}
	err = e.do(ctx, "SCRIPT", "LOAD", source).Error()
	if isAnswer(err) {
		return nil, step.Errorf("%s refuses this: %w", e.title, err)
	}
	return s, err
}

// checkCommand finds a command's keys. It returns the script to send it through, if it needs one.
func (s *ownStatement) checkCommand() (source string, _ error) {
	s.name = strings.ToUpper(s.step.Verb)
	spec, err := lookUp(s.name, s.ReadOnly)
	if err != nil {
		return "", err
	}
	counted := 0
	if spec.count > 0 && spec.count < len(s.Words) {
		if counted, err = strconv.Atoi(literal(s.Words[spec.count])); err != nil {
			return "", fmt.Errorf("the number of %s's keys must be written out", s.name)
		}
	}
	s.keyPlaces = spec.keysAmong(len(s.Words), min(counted, len(s.Words)))
	s.writes = spec.writes
	if len(s.keyPlaces) == 0 {
		return "", fmt.Errorf("%s needs a key", s.name)
	}
	if s.takesOptionFromParameter() {
		return "", fmt.Errorf("the options of %s must be written out, and only their values may be parameters", s.name)
	}
	if !s.expires {
		return "", nil
	}
	return guarded(forwardingScript, map[string]commandSpec{s.name: spec}, s.sharing(), true), nil
}

// takesOptionFromParameter reports whether a value could turn out to be EX, and so expire by the server's clock.
func (s *ownStatement) takesOptionFromParameter() bool {
	firstOption, hasOptions := map[string]int{"SET": 3, "GETEX": 2}[s.name]
	return hasOptions && firstOption < len(s.Words) && literal(s.Words[firstOption]) == ""
}

// checkScript returns the script behind its guard.
func (s *ownStatement) checkScript() (source string, _ error) {
	if strings.HasPrefix(s.Script, "#!") {
		return "", errors.New("take out the line that begins with #!: grind says whether the script may write")
	}
	commands, err := commandsIn(s.KeyCommand)
	for _, spec := range commands {
		s.writes = s.writes || spec.writes
	}
	return guarded(s.Script, commands, s.sharing(), s.expires), err
}

// keys returns the words that are the step's keys.
func (s *ownStatement) keys() []*custom.Template {
	keys := slices.Clone(s.Keys)
	for _, place := range s.keyPlaces {
		keys = append(keys, s.Words[place])
	}
	return keys
}

// sharing reports of each key whether all players use it at all times.
func (s *ownStatement) sharing() (isShared []bool) {
	for _, key := range s.keys() {
		isShared = append(isShared, !slices.ContainsFunc(key.Args(), func(arg int) bool {
			p := s.step.Params[arg]
			return p.IsPlayer() || p.MovesOn() || p.IsResult()
		}))
	}
	return isShared
}

// textOf is a value as it is sent. A time is its milliseconds, so that it can be a score.
func textOf(v custom.Value) string {
	switch v.Kind {
	case custom.Time:
		return strconv.FormatInt(v.Int, 10)
	case custom.Bytes:
		return v.Text
	}
	return v.String()
}

func fill(words []*custom.Template, args []custom.Value) []string {
	texts := make([]string, len(words), len(words)+1)
	for i, word := range words {
		if word.Shape == custom.Scalar {
			texts[i] = textOf(word.Scalar(args))
		} else {
			texts[i] = string(word.AppendJSON(nil, args))
		}
	}
	return texts
}

// request returns the step's words and its keys, with a prefix on every key in either.
func (s *ownStatement) request(args []custom.Value, prefix string) (words, keys []string) {
	words = fill(s.Words, args)
	if s.Script != "" {
		keys = fill(s.Keys, args)
		for i := range keys {
			keys[i] = prefix + keys[i]
		}
	}
	for _, place := range s.keyPlaces {
		words[place] = prefix + words[place]
		if s.script != nil {
			keys = append(keys, words[place])
		}
	}
	return words, keys
}

func (s *ownStatement) Run(ctx context.Context, r *custom.Request, visit func([]custom.Value) error) error {
	words, keys := s.request(r.Args, s.prefix)
	if s.writes {
		if err := s.makeRoom(ctx, sizeOf(words)+sizeOf(keys)); err != nil {
			return err
		}
		r.Usage.RowsWritten++
		for _, arg := range r.Args {
			r.Usage.BytesWritten += int64(max(len(arg.Text), meter.NumberBytes))
		}
	}
	if s.expires {
		words = append(words, strconv.FormatInt(int64(r.Now), 10))
	}
	var result driver.ValkeyResult
	if s.script == nil {
		result = s.do(ctx, words...)
	} else {
		result = s.script.Exec(ctx, s.client, keys, words)
	}
	reply, err := result.ToMessage()
	if driver.IsValkeyNil(err) {
		return nil
	} else if err != nil {
		return err
	}
	return s.rows.read(&reply, r, s.writes, visit)
}

// Show leaves out the variant's prefix, as the design does.
func (s *ownStatement) Show(args []custom.Value) string {
	words, keys := s.request(args, "")
	if s.Script != "" {
		words = slices.Concat([]string{"EVAL", s.Script, strconv.Itoa(len(keys))}, keys, words)
	}
	for i, word := range words {
		if quoted := strconv.Quote(word); quoted != `"`+word+`"` || word == "" || strings.Contains(word, " ") {
			words[i] = quoted
		}
	}
	return strings.Join(words, " ")
}
