package valkey

import (
	"context"
	"fmt"
	"regexp"

	driver "github.com/valkey-io/valkey-go"

	"grind/input"
	"grind/service/store"
)

const (
	// manifestKey is in every variant's prefix from when it is made, and is empty until a manifest is saved.
	manifestKey = "~manifest"
	// keysInScan is how many keys the server looks through for each page. It keeps others waiting only briefly.
	keysInScan = "1000"
)

// plainNamespace has nothing that a pattern of keys would take for a wildcard.
var plainNamespace = regexp.MustCompile(`^\w+$`)

// keySpace is one variant's keys.
type keySpace struct {
	*Server
	store.Variant
	prefix string
}

func prefixOf(namespace string) string { return namespace + ":" }

// Create claims a prefix for each variant. Whether or not it fails, Drop removes what it made.
func (s *Server) Create(ctx context.Context, variants []store.Variant) error {
	if err := s.Reopen(ctx, variants); err != nil {
		return err
	}
	for _, space := range s.spaces {
		if err := s.makeRoom(ctx, 0); err != nil {
			return err
		}
		// Never cut short, or the key could appear after the others were removed.
		err := s.do(context.WithoutCancel(ctx), "SET", space.prefix+manifestKey, "", "NX").Error()
		switch {
		case driver.IsValkeyNil(err):
			return fmt.Errorf("the prefix %s is in use already", space.prefix)
		case isAnswer(err):
			return input.Errorf("%s refused a key that begins with %s: %w\nIf that is for want of a right, "+
				"log in as a user who may write the keys ~grind_*", s.title, space.prefix, err)
		case err != nil:
			return err
		}
		s.created = append(s.created, space)
	}
	return nil
}

// Reopen uses the prefixes that an earlier run kept.
func (s *Server) Reopen(_ context.Context, variants []store.Variant) error {
	for _, v := range variants {
		if !plainNamespace.MatchString(v.Namespace) {
			return fmt.Errorf("%q cannot be the prefix of a variant's keys", v.Namespace)
		}
		s.spaces = append(s.spaces, &keySpace{Server: s, Variant: v, prefix: prefixOf(v.Namespace)})
	}
	return nil
}

// Adopt implements store.Server.
func (s *Server) Adopt() { s.created = s.spaces }

// eachPage passes on the variant's keys, some at a time. A key may come twice if the server's table shrinks meanwhile.
func (k *keySpace) eachPage(ctx context.Context, visit func(keys []string) error) error {
	for cursor := uint64(0); ; {
		page, err := k.do(ctx, "SCAN", fmt.Sprint(cursor), "MATCH", k.prefix+"*", "COUNT", keysInScan).AsScanEntry()
		if err == nil && len(page.Elements) > 0 {
			err = visit(page.Elements)
		}
		if err != nil || page.Cursor == 0 {
			return err
		}
		cursor = page.Cursor
	}
}

// Drop removes the keys with the prefixes that Create claimed, and no others.
func (s *Server) Drop(ctx context.Context) error {
	for i, space := range s.created {
		err := space.eachPage(ctx, func(keys []string) error {
			return s.do(ctx, append([]string{"UNLINK"}, keys...)...).Error()
		})
		if err != nil {
			var left string
			for _, space := range s.created[i:] {
				left += "\n  " + s.HowToDrop(space.Namespace)
			}
			return fmt.Errorf("could not clean up (%w); when the server is back, run:%s", err, left)
		}
	}
	s.created = nil
	return nil
}

// HowToDrop is what a person would type to remove the keys with a prefix. --no-raw quotes each key, so that one with a
// space or a line break in it cannot be taken for others.
func (s *Server) HowToDrop(namespace string) string {
	client := "redis-cli"
	if s.title == "Valkey" {
		client = "valkey-cli"
	}
	scheme := "redis"
	if s.options.TLSConfig != nil {
		scheme = "rediss"
	}
	client += fmt.Sprintf(" -u '%s://%s/%d'", scheme, s.options.InitAddress[0], s.options.SelectDB)
	return fmt.Sprintf("%s --no-raw --scan --pattern '%s*' | sed 's/^/UNLINK /' | %[1]s", client, prefixOf(namespace))
}

// SaveManifest stores a text beside the first variant's keys.
func (s *Server) SaveManifest(ctx context.Context, text string) error {
	return s.do(ctx, "SET", s.spaces[0].prefix+manifestKey, text).Error()
}

// Manifest returns the text that was saved under a prefix, or "" if there is none.
func (s *Server) Manifest(ctx context.Context, namespace string) (string, error) {
	text, err := s.do(ctx, "GET", prefixOf(namespace)+manifestKey).ToString()
	if driver.IsValkeyNil(err) {
		return "", nil
	}
	return text, err
}
