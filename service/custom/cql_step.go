package custom

import (
	"cmp"
	"strings"
)

// colonHint is for a statement that YAML has taken for a key and a value.
const colonHint = "a statement with a colon and a space in it needs quotes, or a line of its own after `- |`"

func (s *scope) compileCQL(rest *Node) (err error) {
	n := s.step.Node
	if len(rest.Keys) > 0 && strings.Contains(rest.Keys[0], " ") {
		return n.Errorf(colonHint)
	}
	statement := cmp.Or(rest.Get("query"), n)
	if err := onlyKeys(rest, "query"); err != nil {
		return err
	} else if !statement.IsText() {
		return statement.Errorf("the step needs a query")
	}
	verbs := []string{"SELECT", "INSERT", "UPDATE", "DELETE", "BEGIN"}
	if s.purpose == Read {
		verbs = verbs[:1]
	}
	if err = checkCQL(statement, false, verbs...); err == nil {
		s.step.Verb = Words(statement.Value.Text)[0]
		s.step.CQL, err = s.bindCQL(statement)
	}
	return err
}

// compileCQLSchema takes one text, which may hold several statements.
func (d *Design) compileCQLSchema(n *Node) error {
	if !n.IsText() {
		return n.Errorf("%s", colonHint)
	}
	for _, statement := range SplitCQL(n.Value.Text, n.File, n.Line) {
		err := checkCQL(statement, true, "CREATE TABLE", "CREATE TYPE", "CREATE INDEX", "CREATE CUSTOM INDEX",
			"CREATE MATERIALIZED VIEW", "ALTER TABLE", "ALTER TYPE", "INSERT")
		if err != nil {
			return err
		}
		if variable.MatchString(statement.Value.Text) {
			return statement.Errorf("a CQL schema cannot bind values, so it cannot have a ${NAME}")
		}
		d.Schema = append(d.Schema, &Step{Node: statement, CQL: statement.Value.Text})
	}
	return nil
}
