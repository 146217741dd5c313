package custom

import (
	"regexp"
	"slices"
	"strings"
)

// cqlToken is a comment, a string, a quoted name, a variable, a parameter, a word, some space, or any one character.
var cqlToken = regexp.MustCompile(`(?s)--[^\n]*|//[^\n]*|/\*.*?\*/|` +
	`'(?:[^']|'')*'|\$\$.*?\$\$|"(?:[^"]|"")*"|\$\{\w+}|:[A-Za-z_]\w*(?:\.\w+)?|\w+|\s+|.`)

func isComment(token string) bool {
	return strings.HasPrefix(token, "--") || strings.HasPrefix(token, "//") || strings.HasPrefix(token, "/*")
}

func isBlank(token string) bool { return isComment(token) || strings.TrimSpace(token) == "" }

var cqlName = regexp.MustCompile(`^["A-Za-z]`)

// Words returns a statement's tokens in capitals, without its spaces and comments, and with ' for each string.
func Words(statement string) (words []string) {
	for _, token := range cqlToken.FindAllString(statement, -1) {
		if token[0] == '\'' || strings.HasPrefix(token, "$$") {
			token = "'"
		}
		if !isBlank(token) {
			words = append(words, strings.ToUpper(token))
		}
	}
	return words
}

// SplitCQL cuts the text of a file, or of a scenario from some line on, into statements without comments.
func SplitCQL(text, file string, line int) (statements []*Node) {
	var open *Node
	for _, token := range cqlToken.FindAllString(text, -1) {
		switch {
		case token == ";":
			open = nil
		case open == nil && !isBlank(token):
			open = &Node{Value: TextOf(token), File: file, Line: line}
			statements = append(statements, open)
		case open != nil && isComment(token):
			open.Value.Text += " "
		case open != nil:
			open.Value.Text += token
		}
		line += strings.Count(token, "\n")
	}
	for _, s := range statements {
		s.Value.Text = strings.TrimSpace(s.Value.Text)
	}
	return statements
}

// checkCQL lets through only the kinds of statement that begin in one of some ways, and none that could reach beyond
// the variant's own keyspace. In a schema every qualified name is such; elsewhere it may be a field of a column.
func checkCQL(statement *Node, isSchema bool, beginnings ...string) error {
	words := Words(statement.Value.Text)
	if len(words) > 1 && (words[0] == "USE" || words[1] == "KEYSPACE" || words[1] == "SCHEMA") {
		return statement.Errorf("this names a keyspace. grind makes one for each variant, and touches no other: " +
			"remove the statement")
	}
	for i := 1; i+1 < len(words); i++ {
		if words[i] != "." || !cqlName.MatchString(words[i-1]) {
			continue
		}
		isTable := i > 1 && slices.Contains([]string{"FROM", "INTO", "UPDATE"}, words[i-2]) ||
			i > 2 && words[i-3] == "MUTATION_FRAGMENTS"
		if isFunction := i+2 < len(words) && words[i+2] == "("; isSchema || isTable || isFunction {
			return statement.Errorf("this names the keyspace %s. grind makes one for each variant, "+
				"and touches no other: take that name out", strings.ToLower(words[i-1]))
		}
	}
	if begins := strings.Join(words, " ") + " "; !slices.ContainsFunc(beginnings, func(b string) bool {
		return strings.HasPrefix(begins, b+" ")
	}) {
		return statement.Errorf("a statement here must begin with one of %s, and not %.40q",
			strings.Join(beginnings, ", "), statement.Value.Text)
	}
	return nil
}
