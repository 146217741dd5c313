package custom

import (
	"regexp"
	"slices"
	"strings"
)

// Template is a document, or a text, with places for a step's arguments.
type Template struct {
	Shape Shape
	// A Scalar is the argument Arg, unless that is -1; or else a text of Parts, if it has any; or else Value.
	Arg   int
	Parts Parts
	Value Value

	Keys  []Parts // of a Map
	Items []*Template
}

// Parts is a text with arguments in it.
type Parts []Part

// Part is some of that text, and then the argument Arg unless that is -1.
type Part struct {
	Text string
	Arg  int
}

// Fill returns the text. escape is given what is there so far, and the text of the next argument.
func (parts Parts) Fill(args []Value, escape func(before, arg string) string) (text string) {
	for _, part := range parts {
		text += part.Text
		if part.Arg >= 0 {
			text += escape(text, args[part.Arg].String())
		}
	}
	return text
}

// Unescaped is for Fill, where any text is only text.
func Unescaped(_, arg string) string { return arg }

// Get returns the item under a key that has no arguments in it, or nil. It may be called on nil.
func (t *Template) Get(key string) *Template {
	if t == nil {
		return nil
	}
	if i := slices.IndexFunc(t.Keys, func(k Parts) bool { return len(k) == 1 && k[0].Text == key }); i >= 0 {
		return t.Items[i]
	}
	return nil
}

// Args returns the arguments that it uses. It may be called on nil.
func (t *Template) Args() (args []int) {
	if t == nil {
		return nil
	}
	for _, part := range slices.Concat(append(t.Keys, t.Parts, Parts{{Arg: t.Arg}})...) {
		if part.Arg >= 0 {
			args = append(args, part.Arg)
		}
	}
	for _, item := range t.Items {
		args = append(args, item.Args()...)
	}
	return args
}

// Text returns a Scalar as text.
func (t *Template) Text(args []Value, escape func(before, arg string) string) string {
	if t.Parts != nil {
		return t.Parts.Fill(args, escape)
	}
	return t.Scalar(args).String()
}

// Scalar returns one's value.
func (t *Template) Scalar(args []Value) Value {
	switch {
	case t.Arg >= 0:
		return args[t.Arg]
	case t.Parts != nil:
		return TextOf(t.Parts.Fill(args, Unescaped))
	}
	return t.Value
}

// AppendJSON fills the template in.
func (t *Template) AppendJSON(b []byte, args []Value) []byte {
	if t.Shape == Scalar {
		return t.Scalar(args).AppendJSON(b)
	}
	brackets := [...]string{List: "[]", Map: "{}"}[t.Shape]
	b = append(b, brackets[0])
	for i, item := range t.Items {
		if i > 0 {
			b = append(b, ',')
		}
		if t.Shape == Map {
			b = append(TextOf(t.Keys[i].Fill(args, Unescaped)).AppendJSON(b), ':')
		}
		b = item.AppendJSON(b, args)
	}
	return append(b, brackets[1])
}

var (
	variable   = regexp.MustCompile(`\$\{(\w+)}`)
	wholeParam = regexp.MustCompile(`^:[A-Za-z_]\w*(\.\w+)?$`)
	innerParam = regexp.MustCompile(`\$\{\w+}|\{[A-Za-z_]\w*(\.\w+)?}`)
)

// Variables returns the names in a text that are to come from the environment.
func Variables(text string) (names []string) {
	for _, found := range variable.FindAllStringSubmatch(text, -1) {
		names = append(names, found[1])
	}
	return names
}

// template finds the parameters: ":name" is a value of its own type, and "{name}" or "${NAME}" is part of a text.
func (s *scope) template(n *Node) (t *Template, err error) {
	t = &Template{Shape: n.Shape, Arg: -1, Value: n.Value}
	switch text := n.Value.Text; {
	case n.IsText() && wholeParam.MatchString(text):
		t.Arg, err = s.param(n, text[1:])
	case n.IsText() && innerParam.MatchString(text):
		t.Parts, err = s.parts(n, text)
	case n.IsText() && strings.HasPrefix(text, "::"): // for a text that does begin with a colon
		t.Value.Text = text[1:]
	}
	for i := 0; i < len(n.Items) && err == nil; i++ {
		if n.Shape == Map {
			key, err := s.parts(n.Items[i], n.Keys[i])
			if err != nil {
				return nil, err
			}
			t.Keys = append(t.Keys, key)
		}
		var item *Template
		item, err = s.template(n.Items[i])
		t.Items = append(t.Items, item)
	}
	return t, err
}

func (s *scope) parts(at *Node, text string) (parts Parts, _ error) {
	from := 0
	for _, span := range innerParam.FindAllStringIndex(text, -1) {
		name := text[span[0]:span[1]]
		if name[0] == '{' {
			name = name[1 : len(name)-1]
		}
		arg, err := s.param(at, name)
		if err != nil {
			return nil, err
		}
		parts = append(parts, Part{text[from:span[0]], arg})
		from = span[1]
	}
	return append(parts, Part{text[from:], -1}), nil
}
