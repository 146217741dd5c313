package custom

import (
	"cmp"
	"slices"
)

// KeyCommand is a step for a store of keys: a command, or a script with its keys and arguments. Which commands there
// are, and which of their words are keys, is for the store to say.
type KeyCommand struct {
	// Words is the command, or else the script's arguments. One that is a list or a map is sent as JSON.
	Words []*Template
	// Script is sent as it is: its values come only through Keys and Words.
	Script string
	Keys   []*Template
	// Reply names the values of each row of the reply, in order. Without it the store chooses.
	Reply []string
	// ReadOnly is set for a step of the read.
	ReadOnly bool
}

const keyCommandExample = `- [HINCRBY, "wallet:{player}", ":currency", ":amount"]`

func (s *scope) compileKeyCommand(rest *Node) (err error) {
	if err := onlyKeys(rest, "command", "script", "keys", "args", "reply"); err != nil {
		return err
	}
	c := &KeyCommand{ReadOnly: s.purpose == Read}
	s.step.KeyCommand = c
	for _, name := range rest.Get("reply").Each() {
		if !resultName.MatchString(name.String()) || name.String() != "_" && slices.Contains(c.Reply, name.String()) {
			return name.Errorf("reply lists a name for each value of a row, such as [currency, amount]")
		}
		c.Reply = append(c.Reply, name.String())
	}
	if rest.Get("script") != nil {
		return s.compileScript(c, rest)
	}
	command := cmp.Or(rest.Get("command"), s.step.Node)
	if command.Shape != List || len(command.Items) == 0 || !resultName.MatchString(command.Items[0].String()) {
		return command.Errorf("a step is a script with its keys, or a command as a list, such as %s", keyCommandExample)
	}
	if misplaced := cmp.Or(rest.Get("keys"), rest.Get("args")); misplaced != nil {
		return misplaced.Errorf("keys and args are for a script: a command has all its words in one list")
	}
	s.step.Verb = command.Items[0].String()
	c.Words, err = s.words(command)
	return err
}

func (s *scope) compileScript(c *KeyCommand, rest *Node) (err error) {
	script := rest.Get("script")
	switch {
	case !script.IsText() || script.String() == "" || rest.Get("command") != nil:
		return script.Errorf("script is a text of Lua, and takes the place of a command")
	case len(rest.Get("keys").Each()) == 0:
		return script.Errorf("a script needs keys: a list of every key that it uses, which it finds in KEYS")
	case variable.MatchString(script.String()):
		return script.Errorf("nothing is pasted into a script: pass a ${NAME} in args")
	}
	c.Script = script.String()
	if c.Keys, err = s.words(rest.Get("keys")); err != nil {
		return err
	}
	c.Words, err = s.words(rest.Get("args"))
	return err
}

func (s *scope) words(list *Node) (words []*Template, _ error) {
	for _, n := range list.Each() {
		// YAML reads {player} without quotes as a map, and nothing at all as null.
		if isNull(n) || n.Shape == Map && len(n.Items) == 1 && isNull(n.Items[0]) {
			return nil, n.Errorf("a word of this step has no value: put a {parameter} in quotes")
		}
		word, err := s.template(n)
		if err != nil {
			return nil, err
		}
		words = append(words, word)
	}
	return words, nil
}

func isNull(n *Node) bool { return n.Shape == Scalar && n.Value.Kind == Null }

func (*Design) refuseKeySchema(n *Node) error {
	return n.Errorf("a key is made by its first write, so this variant has no schema")
}
