package custom

import (
	"slices"
	"strings"
)

// compileCommand takes the keys of a MongoDB command, of which the server wants the name first.
func (s *scope) compileCommand(command *Node) error {
	verbs := []string{"find", "aggregate", "count", "insert", "findAndModify", "update", "delete"}
	if s.purpose == Read {
		verbs = verbs[:3]
	}
	return s.compileAs(command, verbs, false)
}

func (s *scope) compileAs(command *Node, verbs []string, isSchema bool) (err error) {
	verb := slices.IndexFunc(verbs, func(verb string) bool { return command.Get(verb) != nil })
	if verb < 0 {
		return command.Errorf("a command here must be one of %s, with the name of a collection",
			strings.Join(verbs, ", "))
	}
	s.step.Verb = verbs[verb]
	collection := command.Get(s.step.Verb)
	at := slices.Index(command.Keys, s.step.Verb)
	if !collection.IsText() || strings.ContainsAny(collection.Value.Text, ":{$") {
		return collection.Errorf("%s takes the plain name of a collection", s.step.Verb)
	}
	if err := checkDatabase(command, false); err != nil {
		return err
	}
	first := *command
	first.Keys = slices.Insert(slices.Delete(slices.Clone(command.Keys), at, at+1), 0, s.step.Verb)
	first.Items = slices.Insert(slices.Delete(slices.Clone(command.Items), at, at+1), 0, collection)
	if s.step.SeeksCount() && s.step.Verb == "aggregate" {
		s.findCount(command.Get("pipeline"))
	}
	body := &first
	if !isSchema {
		body = withSimulatedClock(body)
	}
	s.step.Body, err = s.template(body)
	return err
}

// checkDatabase refuses each way in which a command can name one. isTarget is set for a part that names a collection.
func checkDatabase(n *Node, isTarget bool) error {
	for i, item := range n.Items {
		key := ""
		if n.Shape == Map {
			key = n.Keys[i]
		}
		if key == "$db" || isTarget && (key == "db" || strings.Contains(key, "{")) {
			return item.Errorf("this names a database. grind makes one for each variant, and touches no other: " +
				"take that name out")
		}
		if innerParam.MatchString(key) && strings.HasPrefix(strings.Replace(key, "${", "{", 1), "$") {
			return item.Errorf("a parameter cannot be part of an operator")
		} else if isCode := key == "$where" || key == "body" && n.Get("lang") != nil; isCode &&
			(innerParam.MatchString(item.String()) || wholeParam.MatchString(item.String())) {
			return item.Errorf("a parameter cannot be part of JavaScript, where its value would be run")
		}
		names := slices.Contains([]string{"$out", "$merge", "$lookup", "$unionWith", "$graphLookup"}, key) ||
			isTarget && slices.Contains([]string{"into", "from", "coll"}, key)
		if err := checkDatabase(item, names); err != nil {
			return err
		}
	}
	return nil
}

// compileCommandSchema takes one command, with no parameters but those from the environment.
func (d *Design) compileCommandSchema(n *Node) error {
	s := &scope{Design: d, purpose: Read, step: &Step{Node: n}}
	if err := s.compileAs(n, []string{"create", "createIndexes", "collMod", "insert"}, true); err != nil {
		return err
	}
	if i := slices.IndexFunc(s.step.Params, func(p Param) bool { return p.source != fromEnvironment }); i >= 0 {
		return n.Errorf("a schema has no :%s", s.step.Params[i].Name)
	}
	d.Schema = append(d.Schema, s.step)
	return nil
}
