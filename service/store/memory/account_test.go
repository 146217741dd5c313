package memory_test

import (
	"testing"

	"grind/service/store/memory"
	"grind/service/store/storetest"
	"grind/service/xp"
)

func TestConformance(t *testing.T) {
	storetest.Run(t, func(*testing.T) func(string) xp.Account {
		return func(string) xp.Account { return new(memory.Account) }
	})
}
