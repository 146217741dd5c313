package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/gjson"

	"grind/service/xp"
)

func TestOnlyABrokenStdoutIsNoFailure(t *testing.T) {
	toReader := &os.PathError{Op: "write", Path: os.Stdout.Name(), Err: syscall.EPIPE}
	toServer := &net.OpError{Op: "write", Err: os.NewSyscallError("write", syscall.EPIPE)}
	if !readerHasLeft(fmt.Errorf("printing: %w", toReader)) || readerHasLeft(toServer) {
		t.Error("they are not told apart")
	}
}

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"grind": main}) }

func exitCode(err error) int {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	}
	if err != nil {
		return -1
	}
	return 0
}

// TestScripts runs testdata/*.txtar, with two commands of its own:
//
//	exits CODE PROGRAM ARGS...   the program ends with that code
//	json FILE PATH VALUE         the file has that value at that path
func TestScripts(t *testing.T) {
	examples, _ := filepath.Abs("../../docs/examples")
	testscript.Run(t, testscript.Params{
		Dir:   "testdata",
		Setup: func(env *testscript.Env) error { env.Setenv("EXAMPLES", examples); return nil },
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": func(ts *testscript.TestScript, _ bool, args []string) {
				if got := strconv.Itoa(exitCode(ts.Exec(args[1], args[2:]...))); got != args[0] {
					ts.Fatalf("exit code %s, want %s", got, args[0])
				}
			},
			"json": func(ts *testscript.TestScript, negated bool, args []string) {
				if got := gjson.Get(ts.ReadFile(args[0]), args[1]); !got.Exists() || (got.Raw == args[2]) == negated {
					ts.Fatalf("%s is %q", args[1], got.Raw)
				}
			},
		},
	})
}

func TestTheWorkedExampleAndTheWinAtAMinuteToMidnight(t *testing.T) {
	replay := func(args ...string) map[string]xp.Progress {
		out, err := exec.CommandContext(t.Context(), "grind",
			append([]string{"replay", "../../docs/examples/late-win.csv", "--json"}, args...)...).Output()
		var seen struct {
			Players map[string]map[string]xp.Progress
		}
		if err := errors.Join(err, json.Unmarshal(out, &seen)); err != nil {
			t.Fatal(err)
		}
		return seen.Players["Andy"]
	}
	for _, kind := range xp.Kinds() {
		for _, store := range []string{"memory", "embedded"} {
			want := map[string]xp.Progress{
				"Gnoll Brute":     {Total: 9, Level: 3, XP: 5, ToNext: 1},
				"Gryphon Rider":   {Total: 6, Level: 3, XP: 2, ToNext: 4},
				"S.A.F.E. Pilot":  {Total: 6, Level: 3, XP: 2, ToNext: 4},
				"Chain Lightning": {Total: 3, Level: 2, XP: 2, ToNext: 1},
			}
			if diff := cmp.Diff(want,
				replay("--design", kind.Name, "--store", store, "--until", "2026-01-07T12:10:00Z")); diff != "" {
				t.Errorf("%s on %s, on Wednesday:\n%s", kind.Name, store, diff)
			}
			if kind.Name != "rollup" {
				want["Gnoll Brute"] = xp.Progress{Total: 12, Level: 4, XP: 2, ToNext: 8}
			}
			if diff := cmp.Diff(want, replay("--design", kind.Name, "--store", store)); diff != "" {
				t.Errorf("%s on %s, after the late win:\n%s", kind.Name, store, diff)
			}
		}
	}
}

func TestCtrlCLeavesAPartialResultAndNoScratchData(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows cannot send an interrupt to one process")
	}
	scratch, out := t.TempDir(), t.TempDir()
	run := exec.CommandContext(t.Context(), "grind", "run", "--players", "200", "--duration", "1m", "--scratch",
		scratch, "--out", out)
	progress, _ := run.StderrPipe()
	if err := run.Start(); err != nil {
		t.Fatal(err)
	}
	for lines := bufio.NewScanner(progress); lines.Scan(); {
		if strings.HasPrefix(lines.Text(), "Loading to week 1") {
			_ = run.Process.Signal(os.Interrupt)
			_ = run.Process.Signal(os.Interrupt) // an echo, as from a parent that signals the process and its group
		}
	}
	code := exitCode(run.Wait())
	saved, _ := os.ReadFile(filepath.Join(out, "result.json"))
	page, _ := os.ReadFile(filepath.Join(out, "report.html"))
	left, _ := os.ReadDir(scratch)
	if code != 130 || !gjson.GetBytes(saved, "partial").Bool() ||
		!strings.Contains(string(page), "This result is partial") || len(left) > 0 {
		t.Errorf("exit code %d, partial: %s, left behind: %v", code, gjson.GetBytes(saved, "partial").Raw, left)
	}
}

func TestASecondCtrlCExitsWhateverIsGoingOn(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows cannot send an interrupt to one process")
	}
	var said strings.Builder
	report := exec.CommandContext(t.Context(), "grind", "report", "/dev/stdin")
	report.Stderr = &said
	neverClosed, _ := report.StdinPipe()
	if err := report.Start(); err != nil {
		t.Fatal(err)
	}
	_, _ = neverClosed.Write(make([]byte, 1<<20)) // more than a pipe holds, so it is reading once this returns
	go func() {
		for report.Process.Signal(os.Interrupt) == nil {
			time.Sleep(200 * time.Millisecond)
		}
	}()
	if code := exitCode(report.Wait()); code != 130 ||
		!strings.Contains(said.String(), "the clean-up was not finished") {
		t.Errorf("exit code %d after %q", code, said.String())
	}
}
