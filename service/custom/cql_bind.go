package custom

import (
	"regexp"
	"slices"
	"strings"
)

// serverClock is each way in which CQL asks for the server's time as a timestamp, a date, a number or a timeuuid.
// It begins a token.
var serverClock = regexp.MustCompile(`(?i)^(?:` +
	`(to_?timestamp|dateof|to_?date|to_?unix_?timestamp|unixtimestampof)\s*\(\s*` +
	`(?:now|current_?timeuuid|current_?timestamp)\s*\(\s*\)\s*\)|` +
	`(current_?timestamp|current_?date|current_?timeuuid|now)\s*\(\s*\))`)

// clockType returns the type that one of those functions gives.
func clockType(function string) string {
	switch name := strings.ToLower(function); {
	case name == "now" || strings.HasSuffix(name, "timeuuid"):
		return "timeuuid"
	case strings.Contains(name, "unix"):
		return "bigint"
	case strings.HasSuffix(name, "date"):
		return "date"
	}
	return "timestamp"
}

// bracket is an open one. In braces, a colon after a key is that of a map.
type bracket struct{ isBrace, hasColon bool }

// cqlBinder puts a marker in place of each parameter of a statement.
type cqlBinder struct {
	*scope
	statement *Node
	seen      []string // the tokens so far that are not blank, in capitals
	open      []bracket
}

// bindCQL returns a statement with a marker for each parameter. The server's clock is replaced by the traffic's.
func (s *scope) bindCQL(statement *Node) (string, error) {
	b := cqlBinder{scope: s, statement: statement}
	var text strings.Builder
	for rest := statement.Value.Text; rest != ""; {
		token := cqlToken.FindString(rest)
		written, err := "", error(nil)
		if clock := serverClock.FindStringSubmatch(rest); clock != nil {
			token = clock[0]
			written = b.bindClock(clockType(clock[1] + clock[2]))
		} else {
			written, err = b.bind(token)
		}
		if err != nil {
			return "", err
		}
		text.WriteString(written)
		if !isBlank(token) {
			b.seen = append(b.seen, strings.ToUpper(token))
		}
		rest = rest[len(token):]
	}
	return strings.TrimRight(strings.TrimSpace(text.String()), "; \n"), nil
}

func (b *cqlBinder) bindClock(cqlType string) string {
	p := Param{Name: "now", source: fromNow}
	if cqlType == "timeuuid" {
		p.source = fromTimeUUID
	}
	b.step.Params = append(b.step.Params, p)
	return "(" + cqlType + ")?"
}

// bind returns what is sent for a token.
func (b *cqlBinder) bind(token string) (string, error) {
	innermost := len(b.open) - 1
	switch {
	case token == "?":
		return "", b.statement.Errorf("name each value, as in :player, in place of ?")
	case isComment(token):
		return " ", nil
	case token[0] == '\'' && variable.MatchString(token):
		return "", b.statement.Errorf("a ${NAME} is bound like any other value, so write it without quotes")
	case token[0] == '\'' && innerParam.MatchString(token):
		return "?", b.bindString(strings.ReplaceAll(token[1:len(token)-1], "''", "'"))
	case token[0] == ':' && innermost >= 0 && b.open[innermost] == bracket{isBrace: true} && b.followsKey():
		b.open[innermost].hasColon = true
	case len(token) > 1 && (token[0] == ':' || strings.HasPrefix(token, "${")):
		_, err := b.param(b.statement, strings.TrimPrefix(token, ":"))
		return "?", err
	default:
		b.trackBrackets(token)
	}
	return token, nil
}

func (b *cqlBinder) trackBrackets(token string) {
	switch innermost := len(b.open) - 1; {
	case token == "{" || token == "(" || token == "[":
		b.open = append(b.open, bracket{isBrace: token == "{"})
	case innermost >= 0 && (token == "}" || token == ")" || token == "]"):
		b.open = b.open[:innermost]
	case innermost >= 0 && token == ",":
		b.open[innermost].hasColon = false
	}
}

// back returns the nth token before this one, from 1.
func (b *cqlBinder) back(n int) string {
	if n > len(b.seen) {
		return ""
	}
	return b.seen[len(b.seen)-n]
}

var startOfTerm = []string{"{", ",", "+", "-", "*", "/", "%"}

// followsKey reports whether a whole value has just ended, and not an operator or a cast such as (int).
func (b *cqlBinder) followsKey() bool {
	isCast := b.back(2) == ">" ||
		cqlName.MatchString(b.back(2)) && b.back(3) == "(" && slices.Contains(startOfTerm, b.back(4))
	return !slices.Contains(startOfTerm, b.back(1)) && (b.back(1) != ")" || !isCast)
}

// bindString makes one parameter of a string such as eu:{player}.
func (b *cqlBinder) bindString(text string) (err error) {
	function := strings.ReplaceAll(b.back(2), "_", "")
	p := Param{Name: text, source: fromText, isJSON: b.back(1) == "JSON" || function == "FROMJSON"}
	before := len(b.step.Params)
	p.text, err = b.parts(b.statement, text)
	p.inner = slices.Clone(b.step.Params[before:])
	for i := range p.text {
		if p.text[i].Arg >= 0 {
			p.text[i].Arg -= before
		}
	}
	b.step.Params = append(b.step.Params[:before], p)
	return err
}
