package custom

import (
	"regexp"
	"slices"
	"strings"
)

// A design's statements run with only their variant's schema on the search path. That leaves three ways out of it:
// a kind of statement that works on the whole database, a qualified name, and the system's own tables and functions,
// which are on every path. The first and the last are refused here. The store knows which qualifiers are schemas.

// systemName matches the system's tables, and those of its functions that change a setting, reach a file or another
// session, or take a table or a query as text.
var systemName = regexp.MustCompile(`^(pg_.*|lo_(creat|create|from_bytea|import|export|unlink|open|get|put)|` +
	`set_config|setval|ts_stat|ts_rewrite|.*_to_xml.*|brin_.*summarize.*|gin_clean_pending_list)$`)

// harmlessName matches those that a design may need, and whose effect ends with its statement.
var harmlessName = regexp.MustCompile(`^pg_(sleep|(try_)?advisory_xact_lock(_shared)?)$`)

const ownSchemaOnly = "grind makes a schema for each variant, and touches nothing else"

// checkSQL lets through one statement that begins in one of some ways, and names nothing of the system's.
func checkSQL(statement *Node, beginnings ...string) error {
	words := SQLWords(statement.Value.Text)
	begins := strings.ToUpper(strings.Join(words, " ")) + " "
	if !slices.ContainsFunc(beginnings, func(b string) bool { return strings.HasPrefix(begins, b+" ") }) {
		return statement.Errorf("a statement here must begin with one of %s, and not %.40q",
			strings.Join(beginnings, ", "), statement.Value.Text)
	}
	for i, word := range words {
		name := nameOf(word)
		rest := words[i+1:]
		switch {
		case word == ";" && len(rest) > 0:
			return statement.Errorf("a step is one statement: make each a step of its own, " +
				"or join them with WITH if they must commit together")
		case systemName.MatchString(name) && !harmlessName.MatchString(name):
			return statement.Errorf("%s belongs to the whole database. %s: take it out", name, ownSchemaOnly)
		case name == "nextval" && !namesOwnSequence(rest):
			return statement.Errorf("nextval takes the plain name of a sequence, in quotes. %s", ownSchemaOnly)
		case word == "set" && startsWith(rest, "schema") && words[0] == "alter":
			return statement.Errorf("this moves a table to another schema. %s: remove the statement", ownSchemaOnly)
		case word == "u" && startsWith(rest, "&") && len(rest) > 1 && rest[1][0] == '"':
			return statement.Errorf(`write a name as it is, and not as U&"..."`)
		}
	}
	return nil
}

func startsWith(words []string, first string) bool { return len(words) > 0 && words[0] == first }

var ownSequence = regexp.MustCompile(`^\( '"?\w+"?' (:: regclass )?\)`)

func namesOwnSequence(arguments []string) bool {
	return ownSequence.MatchString(strings.Join(arguments, " "))
}

// CheckQualifiers refuses a step in SQL that puts the name of one of the database's schemas before a dot.
func (s *Step) CheckQualifiers(schemas []string) error {
	const longestName = 63 // to which the server cuts any that is longer
	words := SQLWords(s.SQL)
	for i, word := range words {
		name := nameOf(word)
		name = strings.ToValidUTF8(name[:min(len(name), longestName)], "")
		if startsWith(words[i+1:], ".") && slices.Contains(schemas, name) {
			return s.Errorf("this names the schema %s. %s: take that name out, "+
				"or give a table of that name an alias", name, ownSchemaOnly)
		}
	}
	return nil
}

// SQLChanges counts the parts of a statement that change rows: itself, and each query of its WITH that does.
func SQLChanges(statement string) (changes int) {
	words := SQLWords(statement)
	for i, word := range words {
		beginsQuery := i == 0 || words[i-1] == "(" || words[i-1] == ")"
		if beginsQuery && slices.Contains([]string{"insert", "update", "delete", "merge"}, word) {
			changes++
		}
	}
	return changes
}
