package memory

import (
	"context"
	"slices"

	"grind/service/xp"
	"grind/units"
)

// RequestsOf finds what a design asks of its store, by watching it handle a grant that is later than its grace.
func RequestsOf(design xp.Design, grace units.Duration) (found xp.Requests) {
	ctx := context.Background()
	var noting *[]xp.Request
	watched := xp.Gated{Account: new(Account), Before: func(request xp.Request) error {
		if !slices.Contains(*noting, request) {
			*noting = append(*noting, request)
		}
		return nil
	}}
	// This store has no errors to return.
	grant := xp.Grant{Mini: "any", Amount: 1}
	arrival := units.Time(0).Add(grace + units.Day)
	noting = &found.Write
	_ = design.Write(ctx, watched, grant, func() units.Time { return arrival })
	if roller, hasJob := design.(xp.Roller); hasJob {
		noting = &found.Job
		_ = roller.Roll(ctx, watched, roller.RollDue(grant, arrival))
	}
	noting = &found.Read
	_, _ = design.Read(ctx, watched)
	return found
}
