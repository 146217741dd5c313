package custom

import (
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"
)

var pathParam = regexp.MustCompile(`[/=]:([A-Za-z_]\w*)`)

func (s *scope) compileRequest(rest *Node) (err error) {
	methods := []string{"get", "post", "put", "patch", "delete"}
	step := s.step
	if err := onlyKeys(rest, append(methods, "json")...); err != nil {
		return err
	}
	named := slices.DeleteFunc(slices.Clone(methods), func(method string) bool { return rest.Get(method) == nil })
	if len(named) != 1 {
		return rest.Errorf("a request needs one of %s", strings.Join(methods, ", "))
	}
	path := rest.Get(named[0])
	if !path.IsText() || !strings.HasPrefix(path.Value.Text, "/") ||
		strings.ContainsFunc(path.Value.Text, func(r rune) bool { return r <= ' ' || r == '#' }) {
		return path.Errorf("the path must begin with / and have no spaces: it follows the URL of the variant's store")
	}
	if misplaced := pathParam.FindStringSubmatch(path.Value.Text); misplaced != nil {
		return path.Errorf("in a path, write {%s}", misplaced[1])
	}
	step.Verb = strings.ToUpper(named[0])
	step.Headers = map[string]Parts{}
	step.Path, err = s.template(path)
	if body := rest.Get("json"); body != nil && err == nil {
		step.Body, err = s.template(body)
	}
	for _, name := range slices.Sorted(maps.Keys(s.spec.Headers)) {
		value := s.spec.Headers[name]
		if !headerName.MatchString(name) {
			return rest.Errorf("%q cannot be the name of a header", name)
		}
		// One that names a part of the event goes only with writes.
		if before := len(step.Params); err == nil {
			if step.Headers[name], err = s.parts(rest, value); errors.Is(err, errOutOfScope) {
				step.Params, err = step.Params[:before], nil
				delete(step.Headers, name)
			}
		}
	}
	return err
}

func (*Design) refuseSchema(n *Node) error {
	return n.Errorf("a service has its own schema, so its variant has none")
}
