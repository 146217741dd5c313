package valkey

import (
	"context"
	"slices"
	"strings"

	"grind/service/custom"
)

// Inspect goes by the step's own words. Each key is a partition, in which a field or a member is a row.
func (s *ownStatement) Inspect(context.Context, []custom.Value) (facts custom.Facts, _ error) {
	if !s.writes {
		return facts, nil
	}
	keys := s.keys()
	if s.Script == "" {
		keys = keys[:1] // a command may only read the others
	}
	for _, key := range keys {
		write := custom.TableWrite{
			Table: s.spelling(key), Partition: append([]int{}, key.Args()...),
			Encode: func(_ int, v custom.Value) []byte { return []byte(textOf(v)) },
		}
		write.Key, write.Overwrites = s.rowInKey()
		write.Lifetime, write.Expires = lifetimeIn(s.KeyCommand)
		facts.Writes = append(facts.Writes, write)
	}
	return facts, nil
}

// rowInKey returns the arguments that pick a row inside the key, for a command whose second write to that row takes the
// first one's place or is dropped.
func (s *ownStatement) rowInKey() (args []int, overwrites bool) {
	argsFrom := func(first, step int) (found []int) {
		for i := first; i < len(s.Words); i += step {
			found = append(found, s.Words[i].Args()...)
		}
		return found
	}
	switch s.name {
	case "SET", "SETNX", "SETEX", "PSETEX", "GETSET":
		return nil, true
	case "HSET", "HSETNX", "HMSET":
		return argsFrom(2, 2), true
	case "SADD":
		return argsFrom(2, 1), true
	case "ZADD":
		combines := slices.ContainsFunc(s.Words, func(word *custom.Template) bool {
			return slices.Contains([]string{"GT", "LT", "INCR"}, literal(word))
		})
		return argsFrom(len(s.Words)-1, 1), !combines
	}
	return nil, false
}

// spelling returns a key as the design has it, such as wallet:{player}.
func (s *ownStatement) spelling(key *custom.Template) string {
	names := make([]custom.Value, len(s.step.Params))
	for i, p := range s.step.Params {
		names[i] = custom.TextOf(p.Name)
		if !strings.HasPrefix(p.Name, "$") {
			names[i] = custom.TextOf("{" + p.Name + "}")
		}
	}
	return fill([]*custom.Template{key}, names)[0]
}
