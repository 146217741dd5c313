package custom

import (
	"maps"
	"slices"
	"strings"

	"grind/secret"
)

// known returns the values from the environment, and the credentials that were typed.
func (d *Design) known() secret.Values {
	var h hider
	h.headers(d.spec.Headers)
	for _, step := range slices.Concat(d.Schema, d.Write, d.Read, d.Job) {
		h.step(step.Node)
	}
	for pair := range slices.Chunk(d.secrets, 2) { // last, so that their own names are the ones shown
		h.found = append(h.found, secret.Value{Text: pair[0], Shown: pair[1]})
	}
	return h.found
}

// Redact hides the design's secrets in a request, or in what a server has said, since it may repeat what it is sent.
func (d *Design) Redact(text string) string {
	return secret.HideNamed(d.known().Redact(d.hideHeaderLines(text)))
}

// hideHeaderLines goes by a header's name, since a short value is not looked for in other text.
func (d *Design) hideHeaderLines(text string) string {
	shown := new(hider).headers(d.spec.Headers)
	lines := strings.Split(text, "\n")
	for _, name := range slices.Sorted(maps.Keys(shown)) {
		for i, line := range lines {
			indent, _, found := strings.Cut(line, name+": ")
			if found && strings.TrimSpace(indent) == "" && shown[name] != d.spec.Headers[name] {
				lines[i] = indent + name + ": " + shown[name]
			}
		}
	}
	return strings.Join(lines, "\n")
}

// Hide is Redact for an error, which may be nil. The work is done only if the error is printed.
func (d *Design) Hide(err error) error {
	if err == nil {
		return nil
	}
	return redacted{err, d}
}

type redacted struct {
	error
	design *Design
}

func (r redacted) Error() string { return r.design.Redact(r.error.Error()) }
func (r redacted) Unwrap() error { return r.error }
