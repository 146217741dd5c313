package cql

import (
	"context"
	"errors"
	"slices"

	gocql "github.com/apache/cassandra-gocql-driver/v2"

	"grind/service/leaderboard"
	"grind/service/receipt"
	"grind/service/xp"
)

// receipts implements receipt.Store with lightweight transactions, since of two plain inserts the later would win.
type receipts struct{ session *gocql.Session }

// Receipts implements receipt.Database.
func (s *Server) Receipts(ctx context.Context, variant int) (receipt.Store, error) {
	session := s.keyspaces[variant].session
	err := session.Query("CREATE TABLE IF NOT EXISTS receipts (key blob PRIMARY KEY, digest bigint)").ExecContext(ctx)
	return receipts{session}, err
}

// Claim scans into a map, because the two servers return different columns beside the outcome.
func (r receipts) Claim(ctx context.Context, key receipt.Key, digest int64) (bool, error) {
	stored := map[string]any{}
	applied, err := r.session.Query("INSERT INTO receipts (key, digest) VALUES (?, ?) IF NOT EXISTS", key[:], digest).
		MapScanCASContext(ctx, stored)
	return applied || stored["digest"] == digest, err
}

func (r receipts) Has(ctx context.Context, key receipt.Key) (bool, error) {
	err := r.session.Query("SELECT digest FROM receipts WHERE key = ?", key[:]).ScanContext(ctx, new(int64))
	if errors.Is(err, gocql.ErrNotFound) {
		return false, nil
	}
	return err == nil, err
}

// ScanWrites implements receipt.Database.
func (s *Server) ScanWrites(ctx context.Context, variant int, visit func(receipt.Receipt) error) error {
	k := s.keyspaces[variant]
	scan := func(table, columns string, into []any, read func() receipt.Receipt) error {
		if !slices.Contains(s.statements.tables(k.variantSpec), table) {
			return nil
		}
		rows := k.session.Query("SELECT " + columns + " FROM " + table).IterContext(ctx)
		var err error
		for err == nil && rows.Scan(into...) {
			err = visit(read())
		}
		return errors.Join(err, rows.Close())
	}

	var player string
	var g xp.Grant
	grantCells := []any{&player, (*bigint)(&g.Time), (*id)(&g.ID), &g.Mini, &g.Amount}
	err := scan("ledger", "player, occurred_at, event_id, mini, amount", grantCells, func() receipt.Receipt {
		return receipt.OfGrant(player, g)
	})
	if err != nil {
		return err
	}
	var played leaderboard.Submission
	return scan("submissions", logColumns, logCells(&played), func() receipt.Receipt {
		return receipt.OfSubmission(played)
	})
}
