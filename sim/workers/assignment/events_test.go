package assignment_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"grind/input"
	"grind/scenarios"
	"grind/sim/workers/assignment"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// send returns what a pod makes of a scenario with an event file.
func send(t *testing.T, events, podFolder string) (assignment.Assignment, error) {
	s, err := scenarios.Load(scenarios.Default, scenarios.Overrides{Store: scenarios.Memory, Events: events})
	must(t, err)
	files, err := assignment.Pack(s, assignment.Terms{Workers: 2, EventFolder: podFolder})
	if err != nil {
		return assignment.Assignment{}, err
	}
	secret := t.TempDir()
	for name, content := range files {
		must(t, os.WriteFile(filepath.Join(secret, name), content, 0o600))
	}
	assigned, err := assignment.Read(secret)
	must(t, err)
	_, err = assigned.Unpack()
	return assigned, err
}

func TestALargeEventFileMustBeInThePodsAsItIs(t *testing.T) {
	text := bytes.Repeat([]byte("a line of a file\n"), 100_000)
	mine := filepath.Join(t.TempDir(), "week.csv")
	must(t, os.WriteFile(mine, text, 0o600))
	podFolder := t.TempDir()
	theirs := filepath.Join(podFolder, "week.csv")
	wantRefusal := func(podFolder, want string) {
		t.Helper()
		if _, err := send(t, mine, podFolder); !input.IsBad(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}

	wantRefusal("", "--worker-events")
	wantRefusal(podFolder, "cannot read its copy")
	must(t, os.WriteFile(theirs, append([]byte("b"), text[1:]...), 0o600))
	wantRefusal(podFolder, "differs from")
	must(t, os.WriteFile(theirs, text, 0o600))
	assigned, err := send(t, mine, podFolder)
	must(t, err)
	if assigned.Files[mine] != theirs {
		t.Errorf("the pod would read %q", assigned.Files[mine])
	}
}
