package cql

import (
	"slices"

	gocql "github.com/apache/cassandra-gocql-driver/v2"

	"grind/service/custom"
)

// countColumn returns the place of the one result that says how many events a row stands for, whatever it is called, or
// -1.
// That is a count(), or else the only counter.
func countColumn(statement string, results []gocql.ColumnInfo) int {
	words := custom.Words(statement)
	selector, depth := 0, 0
	for i := 0; i+1 < len(words) && words[i] != "FROM"; i++ {
		switch word := words[i]; {
		case word == "COUNT" && words[i+1] == "(":
			return selector
		case word == "(" || word == "[" || word == "{":
			depth++
		case word == ")" || word == "]" || word == "}":
			depth--
		case word == "," && depth == 0:
			selector++
		}
	}
	isCounter := func(c gocql.ColumnInfo) bool { return c.TypeInfo.Type() == gocql.TypeCounter }
	first := slices.IndexFunc(results, isCounter)
	if first < 0 || slices.ContainsFunc(results[first+1:], isCounter) {
		return -1
	}
	return first
}
