//go:build databases

package postgres_test

import (
	"errors"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"

	"grind/service/leaderboard"
	"grind/service/profile"
	"grind/service/receipt"
	"grind/service/store/storetest"
	"grind/service/xp"
)

var everyXPTable = xp.Requests{Write: []xp.Request{
	xp.RequestAppendGrant, xp.RequestPutRollup, xp.RequestPutCheckpoint, xp.RequestSwapLevel, xp.RequestIncrement,
}}

func openAccounts(t *testing.T) func(player string) xp.Account {
	server, _ := create(t, everyXPTable)
	return func(player string) xp.Account { return server.Account(0, player, nil) }
}

func TestXPConformance(t *testing.T) {
	t.Parallel()
	storetest.Run(t, openAccounts)
	storetest.RunConcurrent(t, openAccounts)
}

func TestRacingCopiesOfAGrantAreCreditedOnce(t *testing.T) {
	t.Parallel()
	const grants, copies = 100, 4
	account := openAccounts(t)("Andy")
	var credited atomic.Int64
	var racing errgroup.Group
	for i := range grants * copies {
		racing.Go(func() error {
			grant := xp.Grant{ID: uuid.UUID{byte(i / copies)}, Mini: "a", Amount: 3, Time: 5}
			isNew, err := account.(xp.Crediter).Credit(t.Context(), grant)
			if isNew {
				credited.Add(1)
			}
			return err
		})
	}
	must(t, racing.Wait())
	rows := storetest.Dump(t, account)
	if credited.Load() != grants || len(rows.Grants) != grants || rows.Counters.Of("a") != 3*grants {
		t.Errorf("%d were credited, with %d receipts and %v", credited.Load(), len(rows.Grants), rows.Counters)
	}
}

func TestACreditThatFailsLeavesNoReceipt(t *testing.T) {
	t.Parallel()
	account := openAccounts(t)("Andy")
	must(t, account.Increment(t.Context(), "a", 1<<62))
	_, err := account.(xp.Crediter).Credit(t.Context(), xp.Grant{Mini: "a", Amount: 1 << 62}) // which overflows
	if rows := storetest.Dump(t, account); err == nil || len(rows.Grants) > 0 {
		t.Errorf("%v, with %+v", err, rows)
	}
}

func TestLeaderboardConformance(t *testing.T) {
	t.Parallel()
	var every leaderboard.Schema
	for table := range leaderboard.TableCount {
		every = append(every, table)
	}
	server, _ := create(t, append(every, leaderboard.Ranked))
	storetest.RunTables(t, server.Boards(0))
	storetest.RunRanking(t, server.Boards(0).(leaderboard.Ranking))
	for _, kind := range leaderboard.Kinds() {
		if !kind.Exact || kind.Needs == leaderboard.SortedSets {
			continue
		}
		t.Run(kind.Name, func(t *testing.T) {
			server, _ := create(t, leaderboard.Schema(kind.Tables))
			service := leaderboard.NewService(kind.Design, server.Boards(0))
			storetest.RunLeaderboard(t, service)
			shown, ranked, truth := storetest.Stampede(t, service)
			if !slices.Equal(shown, truth) || !slices.Equal(ranked, truth) {
				t.Errorf("after real races the board is\n%v\nthe ranks\n%v\nand the truth\n%v", shown, ranked, truth)
			}
		})
	}
}

func TestAScanResumesAmongTiesAndAcrossTiers(t *testing.T) {
	t.Parallel()
	server, _ := create(t, leaderboard.Schema{leaderboard.Tiers})
	tables := server.Boards(0)
	var want, got []leaderboard.Row
	for i := range 300 { // so that the first page ends in the first tier, among equal scores
		row := leaderboard.Row{Tier: int64(1 - i/150), Score: int64(2 - i%150/50), Player: string(rune('A' + i%50))}
		want = append(want, row)
		must(t, tables.Put(t.Context(), leaderboard.Tiers, row))
	}
	must(t, tables.Scan(t.Context(), leaderboard.Tiers, leaderboard.Query{Tiers: []int64{1, 0}, High: 2},
		func(row *leaderboard.Row) bool {
			got = append(got, *row)
			return true
		}))
	if !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestProfileConformance(t *testing.T) {
	t.Parallel()
	for _, kind := range profile.Kinds() {
		server, _ := create(t, kind.Name)
		service := profile.NewService(kind.Name, server.Profiles(0, false))
		storetest.RunProfile(t, service)
		storetest.RunConcurrentProfiles(t, service)
		must(t, errors.Join(server.BuildIndex(t.Context(), 0), server.DropIndex(t.Context(), 0)))
		if kind.OneDocument {
			storetest.RunDocumentLimit(t, service)
			storetest.RunLongMemory(t, service)
		}
	}
}

func TestEveryWriteIsFoundForItsReceipt(t *testing.T) {
	t.Parallel()
	for _, kind := range profile.Kinds() {
		ctx := t.Context()
		server, _ := create(t, everyXPTable, leaderboard.Schema{leaderboard.Scores}, kind.Name)
		grant := xp.Grant{ID: uuid.UUID{1}, Mini: "m", Amount: 2, Time: 3}
		played := leaderboard.Submission{ID: uuid.UUID{2}, Player: "Andy", Track: "t", Modifiers: []string{"taps"}}
		change := profile.Change{ID: uuid.UUID{3}, Battery: 1}
		list := profile.List{Kind: profile.Magazine, Player: "Andy", Name: "m"}
		item := profile.Item{ID: uuid.UUID{4}, At: 5, Text: "a\x00\x01\x02", Data: []byte{0, 1}}
		profiles := profile.NewService(kind.Name, server.Profiles(0, false))
		must(t, errors.Join(server.Account(0, "Andy", nil).AppendGrant(ctx, grant),
			server.Boards(0).PutSubmission(ctx, played), profiles.Change(ctx, "Andy", change),
			profiles.Append(ctx, list, item)))

		var got []receipt.Receipt
		must(t, server.ScanWrites(ctx, 0, func(r receipt.Receipt) error {
			got = append(got, r)
			return nil
		}))
		want := []receipt.Receipt{
			receipt.OfGrant("Andy", grant), receipt.OfSubmission(played), receipt.OfMark("Andy", change.Mark()),
			receipt.OfItem(list, item),
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", kind.Name, got, want)
		}
	}
}
