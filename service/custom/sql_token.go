package custom

import (
	"regexp"
	"strings"
)

const (
	sqlLetter = `[A-Za-z_[:^ascii:]]`
	// An escaped string goes on, with its escapes, in one that begins the next line.
	sqlEscapedText = `'(?:[^'\\]|\\.|'')*'`
	sqlLineBreak   = `[ \t\f]*(?:--[^\n\r]*)?[\n\r](?:\s|--[^\n\r]*[\n\r])*`
)

var (
	// sqlToken is a comment to the end of the line, a string, a quoted name, a variable, a cast, a parameter,
	// a numbered parameter, a word, a number, some space, or any one character.
	sqlToken = regexp.MustCompile(`(?s)^(?:--[^\n\r]*|[eE]` + sqlEscapedText + `(?:` + sqlLineBreak + sqlEscapedText +
		`)*|'(?:[^']|'')*'|"(?:[^"]|"")*"|\$\{\w+}|::|:[A-Za-z_]\w*(?:\.\w+)?|\$\d+|` +
		sqlLetter + `[\w$[:^ascii:]]*|\d+|\s+|.)`)
	dollarQuote = regexp.MustCompile(`^\$(?:` + sqlLetter + `[\w[:^ascii:]]*)?\$`)
	sqlName     = regexp.MustCompile(`^(?:"|` + sqlLetter + `)`)
	sqlString   = regexp.MustCompile(`^(?:[eE]?'|\$[^{\d])`)
)

// sqlTokens cuts a text as PostgreSQL does, as far as telling names from strings and comments goes.
func sqlTokens(text string) (tokens []string) {
	for text != "" {
		length := len(sqlToken.FindString(text))
		if quote := dollarQuote.FindString(text); quote != "" {
			length = len(text)
			if inside, _, isClosed := strings.Cut(text[len(quote):], quote); isClosed {
				length = len(inside) + 2*len(quote)
			}
		} else if strings.HasPrefix(text, "/*") {
			length = nestedCommentLength(text)
		}
		tokens = append(tokens, text[:length])
		text = text[length:]
	}
	return tokens
}

func nestedCommentLength(text string) int {
	depth := 0
	for i := 0; i+1 < len(text); i++ {
		switch text[i : i+2] {
		case "/*":
			depth++
			i++
		case "*/":
			depth--
			i++
		}
		if depth == 0 {
			return i + 1
		}
	}
	return len(text)
}

// SQLWords returns a statement's tokens without its spaces and comments. A name is in lower case unless it is quoted,
// and then has only its opening quote. A string begins with an apostrophe.
func SQLWords(statement string) (words []string) {
	for _, token := range sqlTokens(statement) {
		switch {
		case isBlank(token):
		case sqlString.MatchString(token):
			words = append(words, "'"+strings.TrimPrefix(token, "'"))
		case len(token) > 1 && token[0] == '"':
			words = append(words, strings.ReplaceAll(token[:len(token)-1], `""`, `"`))
		default:
			words = append(words, strings.Map(lowerASCII, token))
		}
	}
	return words
}

func lowerASCII(r rune) rune {
	if r >= 'A' && r <= 'Z' {
		return r - 'A' + 'a'
	}
	return r
}

// nameOf returns the name that one of those words stands for, or "" if it is not a name.
func nameOf(word string) string {
	if !sqlName.MatchString(word) {
		return ""
	}
	return strings.TrimPrefix(word, `"`)
}

// SplitSQL cuts the text of a file, or of a scenario from some line on, into statements without comments.
func SplitSQL(text, file string, line int) []*Node {
	return splitStatements(sqlTokens(text), file, line)
}
