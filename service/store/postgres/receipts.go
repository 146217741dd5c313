package postgres

import (
	"cmp"
	"context"

	"grind/service/profile"
	"grind/service/receipt"
)

// receipts implements receipt.Store.
type receipts struct{ *schema }

// Receipts implements receipt.Database.
func (s *Server) Receipts(ctx context.Context, variant int) (receipt.Store, error) {
	const create = "CREATE TABLE IF NOT EXISTS receipts (key uuid PRIMARY KEY, digest bigint NOT NULL)"
	return receipts{s.schemas[variant]}, s.schemas[variant].script(ctx, create)
}

// Claim reads in a statement of its own, since the insert's snapshot may be older than the row that it has waited for.
func (r receipts) Claim(ctx context.Context, key receipt.Key, digest int64) (bool, error) {
	args := values{}.bytes(key[:]).int(digest)
	matches, err := r.change(ctx, "INSERT INTO receipts VALUES ($1, $2) ON CONFLICT DO NOTHING", args)
	if matches || err != nil {
		return matches, err
	}
	err = r.query(ctx, "SELECT FROM receipts WHERE key = $1 AND digest = $2", args, func(*row) { matches = true })
	return matches, err
}

func (r receipts) Has(ctx context.Context, key receipt.Key) (found bool, err error) {
	err = r.query(ctx, "SELECT FROM receipts WHERE key = $1", values{}.bytes(key[:]), func(*row) { found = true })
	return found, err
}

// ScanWrites implements receipt.Database.
func (s *Server) ScanWrites(ctx context.Context, variant int, visit func(receipt.Receipt) error) error {
	scan := &writeScan{schema: s.schemas[variant], visit: visit}
	if scan.requests.KeepsLedger() {
		scan.each(ctx, "SELECT * FROM ledger", func(r *row) { scan.found(receipt.OfGrant(r.text(), r.grant())) })
	}
	if len(scan.boards) > 0 {
		scan.each(ctx, "SELECT * FROM submissions", func(r *row) { scan.found(receipt.OfSubmission(r.submission())) })
	}
	if scan.profiles != "" {
		scan.each(ctx, "SELECT player, unnest(marks) FROM profiles UNION ALL SELECT player, mark FROM older_marks",
			func(r *row) { scan.found(receipt.OfMark(r.text(), r.int())) })
		for _, kind := range listKinds() {
			scan.lists(ctx, kind)
		}
	}
	return scan.err
}

// writeScan does nothing after its first error.
type writeScan struct {
	*schema
	visit func(receipt.Receipt) error
	err   error
}

func (s *writeScan) found(r receipt.Receipt) {
	if s.err == nil {
		s.err = s.visit(r)
	}
}

func (s *writeScan) each(ctx context.Context, sql string, visit func(*row)) {
	if s.err == nil {
		err := s.query(ctx, sql, nil, visit)
		s.err = cmp.Or(s.err, err)
	}
}

func (s *writeScan) lists(ctx context.Context, kind profile.ListKind) {
	s.each(ctx, "SELECT * FROM "+newListTables(kind).in(s.profiles).name, func(r *row) {
		list := profile.List{Kind: kind, Player: r.text(), Name: r.text()}
		var items []profile.Item
		if s.profiles == profile.Nested {
			var err error
			items, err = r.document()
			s.err = cmp.Or(s.err, err)
		} else {
			items = append(items, r.item())
		}
		for _, item := range items {
			s.found(receipt.OfItem(list, item))
		}
	})
}
