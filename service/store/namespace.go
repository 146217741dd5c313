package store

import (
	"crypto/rand"
	"strings"
	"time"
)

// NewName returns a name for whatever grind is about to make on a server. It does not come from the seed, because
// two runs of one scenario must not meet there.
func NewName(now time.Time) string {
	return "grind_" + now.UTC().Format("20060102") + "_" + strings.ToLower(rand.Text()[:10])
}
