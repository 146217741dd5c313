package support_test

import (
	"flag"
	"os"
	"strings"
	"testing"

	"grind/sim/support"
)

var rewrite = flag.Bool("rewrite", false, "write the tables into docs/support.md")

func TestThePageHasTheTables(t *testing.T) {
	const path = "../../docs/support.md"
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	introduction, _, _ := strings.Cut(string(page), "## ")
	want := introduction + support.Markdown()
	if *rewrite {
		if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if string(page) != want {
		t.Errorf("%s is out of date: run go test ./sim/support -run Page -rewrite", path)
	}
}
