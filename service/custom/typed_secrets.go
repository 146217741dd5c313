package custom

import (
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"grind/secret"
)

// WithoutSecrets returns the design as it may be saved, with a ${NAME} in place of each credential that was typed out.
func (s Spec) WithoutSecrets() Spec {
	var h hider
	s.Headers = h.headers(s.Headers)
	s.Schema = h.step(s.Schema)
	s.Write = h.step(s.Write)
	s.Read = h.step(s.Read)
	s.Job = h.step(s.Job)
	return s
}

// String returns the step as it was written, but without its typed credentials.
func (s *Step) String() string { return new(hider).step(s.Node).String() }

// A hider copies parts of a design without their typed credentials, and keeps a list of those.
type hider struct{ found secret.Values }

func (h *hider) headers(typed Headers) Headers {
	shown := maps.Clone(typed)
	for _, name := range slices.Sorted(maps.Keys(typed)) {
		if !isHarmlessHeader(name) {
			shown[name] = h.text(name, typed[name])
		}
	}
	return shown
}

// step takes one step or a list of them. It may be given nil.
func (h *hider) step(n *Node) *Node {
	switch {
	case n == nil || n.Shape == Scalar:
		return n
	case n.Get("create") != nil || n.Get("createIndexes") != nil || n.Get("collMod") != nil:
		return n // these name fields, and hold none of their values
	}
	return withItems(n, func(key string, item *Node) *Node {
		switch {
		case n.Shape == List:
			return h.step(item)
		case key == "columns":
			return item
		}
		return h.value(item, "")
	})
}

// value hides all of a node if it lies under a credential's name, and otherwise the parts that do.
func (h *hider) value(n *Node, credential string) *Node {
	if n.Shape != Scalar {
		return withItems(n, func(key string, item *Node) *Node {
			if secret.IsName(key) {
				return h.value(item, key)
			}
			return h.value(item, credential)
		})
	}
	shown, typed := *n, n.Value.String()
	switch {
	case credential != "" && mayBeCredential(n.Value):
		shown.Value = TextOf(h.text(credential, typed))
	case n.IsText():
		shown.Value.Text = h.urls(typed)
	}
	return &shown
}

func withItems(n *Node, change func(key string, item *Node) *Node) *Node {
	changed := *n
	changed.Items = make([]*Node, len(n.Items))
	for i, item := range n.Items {
		key := ""
		if n.Shape == Map {
			key = n.Keys[i]
		}
		changed.Items[i] = change(key, item)
	}
	return &changed
}

// mayBeCredential rules out parameters, truth values, and the 0, 1 and -1 with which MongoDB projects and sorts.
func mayBeCredential(v Value) bool {
	switch v.Kind {
	case Null, Bool:
		return false
	case Int:
		return v.Int < -1 || v.Int > 1
	default:
		return !wholeParam.MatchString(v.Text)
	}
}

var (
	urlPassword = regexp.MustCompile(`(://[^\s:/@]*:)([^\s/]+)@`)
	// The parts of a typed text that are no secret: Bearer at its start, punctuation, and the id= before a parameter.
	harmlessStart = regexp.MustCompile(`^(?i:(bearer|basic|token|digest|bot|apikey|api-key|key|oauth)\s+)?[\s;,:"]*`)
	harmlessEnd   = regexp.MustCompile(`[\s;,:"]*([\w.-]+="?)?$`)
	// listedValue is each cookie of several, after its name.
	listedValue = regexp.MustCompile(`(?:[\w.-]+=)?([^\s;,=][^\s;,]*)`)
)

// urls hides the credentials in a path, or in a URL that a body holds.
func (h *hider) urls(text string) string {
	text = urlPassword.ReplaceAllStringFunc(text, func(match string) string {
		parts := urlPassword.FindStringSubmatch(match)
		return parts[1] + h.text("password", parts[2]) + "@"
	})
	return secret.ReplaceParameters(text, func(name, value string) string {
		if decoded, err := url.QueryUnescape(value); err == nil && decoded != value {
			h.text(name, decoded) // which is how the server has it
		}
		return h.text(name, value)
	})
}

// text hides what is typed between the parameters of a value.
func (h *hider) text(name, value string) string {
	var shown strings.Builder
	from := 0
	for _, param := range innerParam.FindAllStringIndex(value, -1) {
		typed := value[from:param[0]]
		end := harmlessEnd.FindStringIndex(typed)[0]
		if harmlessStart.FindString(typed) == typed {
			end = 0
		}
		shown.WriteString(h.literal(name, typed[:end]) + typed[end:] + value[param[0]:param[1]])
		from = param[1]
	}
	return shown.String() + h.literal(name, value[from:])
}

func (h *hider) literal(name, typed string) string {
	start := harmlessStart.FindString(typed)
	credential := typed[len(start):]
	if strings.Trim(credential, " ./_-") == "" {
		return typed
	}
	placeholder := secret.Placeholder(name)
	// Under another name, a short value such as true or prod is more likely an ordinary word of a message.
	if secret.IsParameter(name) || len(credential) >= secret.ShortestPart {
		h.found = append(h.found, secret.Value{Text: credential, Shown: placeholder})
	}
	if strings.EqualFold(name, "cookie") {
		for _, cookie := range listedValue.FindAllStringSubmatch(credential, -1) {
			h.found = append(h.found, secret.Value{Text: cookie[1], Shown: placeholder})
		}
	}
	return start + placeholder
}
