package postgres

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	"github.com/google/uuid"

	"grind/service/profile"
)

// profiles implements profile.Store.
type profiles struct {
	*schema
	sql *profileSchema
}

// Profiles returns one variant's schema as a store of profiles.
func (s *Server) Profiles(variant int, _ bool) profile.Store {
	return profiles{s.schemas[variant], newProfileSchema()}
}

func (p profiles) Increment(
	ctx context.Context, player string, c profile.Change, mostChanges int64,
) (oldest *profile.Oldest, _ error) {
	added := countersOf(profile.Profile{Battery: c.Battery, Pictures: c.Pictures, QuestLevel: c.QuestLevel})
	if c.Area != "" {
		added.Areas[c.Area] = c.AreaSteps
	}
	document, err := json.Marshal(added)
	if err != nil {
		return nil, err
	}
	applied, err := p.change(ctx, p.sql.increment,
		playerKey(player).jsonb(document).int(c.Mark()).text(c.Area).int(mostChanges))
	if applied || err != nil {
		return nil, err
	}
	// The profile has the mark, or has had too many changes. Only a read can tell which.
	err = p.query(ctx, selectMarks, playerKey(player).int(c.Mark()), func(r *row) {
		if isRepeat := r.bool(); !isRepeat {
			oldest = &profile.Oldest{Mark: r.int(), Changes: r.int()}
		}
	})
	return oldest, err
}

func (p profiles) FileMark(ctx context.Context, player string, mark int64) error {
	return p.query(ctx, p.sql.fileMark, playerKey(player).int(mark), nil)
}

func (p profiles) IsFiled(ctx context.Context, player string, mark int64) (filed bool, err error) {
	err = p.query(ctx, selectFiled, playerKey(player).int(mark), func(*row) { filed = true })
	return filed, err
}

func (p profiles) Profile(ctx context.Context, player string) (found profile.Profile, _ error) {
	var invalid error
	err := p.query(ctx, selectProfile, playerKey(player), func(r *row) {
		invalid = json.Unmarshal(r.jsonb(), &found)
		found.Changes = r.int()
	})
	if len(found.Areas) == 0 {
		found.Areas = nil
	}
	return found, cmp.Or(err, invalid)
}

func (p profiles) Push(ctx context.Context, list profile.List, item profile.Item) error {
	args, err := values{}.document(list, []profile.Item{item})
	if err != nil {
		return err
	}
	withoutIndex := profile.ElementBytes(0, &item) - len("0")
	err = p.query(ctx, p.sql.lists[list.Kind].push, args.int(int64(withoutIndex)), nil)
	if codeOf(err) == checkViolation {
		return profile.ErrTooLarge
	}
	return err
}

func (p profiles) Document(ctx context.Context, list profile.List) (items []profile.Item, _ error) {
	var invalid error
	err := p.query(ctx, p.sql.lists[list.Kind].selectDocument, values{}.list(list), func(r *row) {
		items, invalid = r.document()
	})
	return items, cmp.Or(err, invalid)
}

func (p profiles) Insert(ctx context.Context, list profile.List, item profile.Item) error {
	if list.RecordBytes(&item) > profile.MaxDocumentBytes {
		return profile.ErrTooLarge
	}
	return p.query(ctx, p.sql.lists[list.Kind].insert, values{}.list(list).item(&item), nil)
}

func (p profiles) Records(ctx context.Context, list profile.List, ids []uuid.UUID, visit func(profile.Item)) error {
	each := func(r *row) { visit(r.item()) }
	if ids == nil {
		return p.query(ctx, p.sql.lists[list.Kind].selectRecords, values{}.list(list), each)
	}
	return p.query(ctx, p.sql.lists[list.Kind].selectChosen, values{}.list(list).ids(ids), each)
}

// builtIndex names the index that BuildIndex makes. No read uses it.
const builtIndex = "built_under_load"

// BuildIndex makes an index on a variant's encounters, without holding up their writes.
func (s *Server) BuildIndex(ctx context.Context, variant int) error {
	in := s.schemas[variant]
	key := "(text, at)"
	if in.profiles == profile.Nested {
		key = "USING gin (items jsonb_path_ops)"
	}
	encounters := newListTables(profile.Encounters).in(in.profiles)
	if err := in.script(ctx, "CREATE INDEX CONCURRENTLY "+builtIndex+" ON "+encounters.name+" "+key); err != nil {
		return fmt.Errorf("building an index in %s: %w", in.name, err)
	}
	return nil
}

// DropIndex removes what BuildIndex made.
func (s *Server) DropIndex(ctx context.Context, variant int) error {
	return s.schemas[variant].script(ctx, "DROP INDEX CONCURRENTLY "+builtIndex)
}
