package custom

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

func (s *scope) compileSQL(rest *Node) error {
	statement, err := s.statementIn(rest)
	if err != nil {
		return err
	}
	verbs := []string{"SELECT", "WITH", "INSERT", "UPDATE", "DELETE", "MERGE"}
	if s.purpose == Read {
		verbs = verbs[:2]
	}
	if err := checkSQL(statement, verbs...); err != nil {
		return err
	}
	if s.purpose == Read && SQLChanges(statement.Value.Text) > 0 {
		return statement.Errorf("a read must not change rows")
	}
	s.step.Verb = strings.ToUpper(SQLWords(statement.Value.Text)[0])
	s.step.SQL, err = s.bindSQL(statement)
	return err
}

// bindSQL returns a statement with a number for each parameter. The server's clock is replaced by the traffic's.
func (s *scope) bindSQL(statement *Node) (string, error) {
	// Each use has a number of its own, so that the server can give it a type of its own.
	tokens := sqlTokens(withClock(statement.Value.Text, ":now"))
	for i, token := range tokens {
		isSlice := i > 0 && endOfValue.MatchString(tokens[i-1]) && isInBrackets(tokens[:i]) // as in list[1:n]
		switch {
		case isComment(token) || token == ";":
			tokens[i] = " "
		case numberedParam.MatchString(token):
			return "", statement.Errorf("name each value, as in :player, in place of %s", token)
		case sqlString.MatchString(token) && variable.MatchString(token):
			return "", statement.Errorf("a ${NAME} is bound like any other value, so write it without quotes")
		case namedParam.MatchString(token) && !isSlice:
			arg, err := s.param(statement, strings.TrimPrefix(token, ":"))
			if err != nil {
				return "", err
			}
			tokens[i] = "$" + strconv.Itoa(arg+1)
		}
	}
	return strings.TrimSpace(strings.Join(tokens, "")), nil
}

var (
	numberedParam = regexp.MustCompile(`^\$\d`)
	namedParam    = regexp.MustCompile(`^(:\w|\$\{)`)
	endOfValue    = regexp.MustCompile(`[\w)]$`)
)

func isInBrackets(before []string) bool {
	depth := 0
	for _, token := range before {
		switch token {
		case "[":
			depth++
		case "]":
			depth--
		}
	}
	return depth > 0
}

// sqlClock is each way in which SQL asks for the server's time. It begins a token.
var sqlClock = regexp.MustCompile(`(?i)^(?:(?:now|(?:transaction|statement|clock)_timestamp)\s*\(\s*\)|` +
	`(current_timestamp|localtimestamp|current_date)\b(?:\s*\(\s*\d\s*\))?)`)

// withClock puts an expression in the place of the server's clock.
func withClock(statement, now string) string {
	var text strings.Builder
	skipTo, at := 0, 0
	for _, token := range sqlTokens(statement) {
		clock := sqlClock.FindStringSubmatch(statement[at:])
		switch {
		case at < skipTo:
		case clock == nil:
			text.WriteString(token)
		default:
			cast := map[string]string{"localtimestamp": "::timestamp", "current_date": "::date"}
			text.WriteString("(" + now + "::timestamptz" + cast[strings.ToLower(clock[1])] + ")")
			skipTo = at + len(clock[0])
		}
		at += len(token)
	}
	return text.String()
}

// SchemaClock takes the place of the server's clock in a schema, which cannot have parameters. The store gives the
// setting the time of each request.
const SchemaClock = "current_setting('grind.now')"

// HasSchemaClock reports whether a design's schema asks for the time, as in a column's default.
func (d *Design) HasSchemaClock() bool {
	return slices.ContainsFunc(d.Schema, func(s *Step) bool { return strings.Contains(s.SQL, SchemaClock) })
}

// compileSQLSchema takes one text, which may hold several statements. It takes no function or trigger, since there is
// no telling what the code of one reaches.
func (d *Design) compileSQLSchema(n *Node) error {
	if !n.IsText() {
		return n.Errorf("%s", colonHint)
	}
	for _, statement := range SplitSQL(n.Value.Text, n.File, n.Line) {
		err := checkSQL(statement, "CREATE TABLE", "CREATE UNLOGGED TABLE", "CREATE INDEX", "CREATE UNIQUE INDEX",
			"CREATE VIEW", "CREATE TYPE", "CREATE DOMAIN", "CREATE SEQUENCE", "ALTER TABLE", "ALTER SEQUENCE", "INSERT")
		if err != nil {
			return err
		}
		if variable.MatchString(statement.Value.Text) {
			return statement.Errorf("a SQL schema cannot bind values, so it cannot have a ${NAME}")
		}
		d.Schema = append(d.Schema, &Step{Node: statement, SQL: withClock(statement.Value.Text, SchemaClock)})
	}
	return nil
}
