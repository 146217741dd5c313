package receipt

import (
	"fmt"
	"testing"

	"github.com/google/uuid"

	"grind/service/leaderboard"
	"grind/service/profile"
	"grind/service/xp"
)

// If this fails, the service would refuse the redelivery of a write that an earlier release has stored.
func TestReceiptsAreMadeAsTheyAlwaysWere(t *testing.T) {
	id := uuid.UUID{1}
	played := leaderboard.Submission{
		ID: id, Player: "Andy", Track: "t", Difficulty: "d", Instrument: "i", Modifiers: []string{"a/b"}, Accuracy: 0.5,
	}
	for want, r := range map[string]Receipt{
		"a0080f26 ccd4c05abcdda71d 9c3223c2": OfGrant("Andy", xp.Grant{ID: id, Mini: "m", Amount: 3, Time: 9}),
		"243e9b82 e7ffd91fb130f0be 62e8c109": OfSubmission(played),
		"ac43842e 9b51c7e280395f62 15bba3f3": OfChange("Andy", profile.Change{
			ID: id, Battery: 1, Pictures: 2, QuestLevel: 3, Area: "a", AreaSteps: 4,
		}),
		"2a173bff a35dba3f90199f32 9883f4e4": OfItem(profile.List{Kind: profile.Magazine, Player: "Andy", Name: "m"},
			profile.Item{ID: id, At: 9, Text: "t", Data: []byte{1}}),
	} {
		if got := fmt.Sprintf("%x %x %x", r.key[:4], uint64(r.digest), r.exemption[:4]); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
