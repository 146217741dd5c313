//go:build databases

package integration

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"
)

// longestCommand leaves time to pull an image and to compile.
const longestCommand = 8 * time.Minute

// bounded is a command that cannot hold up the suite. If it is overdue it gets SIGQUIT, on which a Go program prints
// where it was stuck.
func bounded(name string, args ...string) *exec.Cmd {
	ctx, cancel := context.WithCancel(context.Background())
	time.AfterFunc(longestCommand, cancel)
	command := exec.CommandContext(ctx, name, args...)
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // a shell passes no signal on
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGQUIT) }
	command.WaitDelay = 10 * time.Second
	return command
}

var programDir string

// program is the grind command, built when it is first needed.
func program(t testing.TB, args ...string) *exec.Cmd {
	if programDir == "" {
		var err error
		programDir, err = os.MkdirTemp("", "grind-test-")
		must(t, err)
		build := exec.CommandContext(t.Context(), "go", "build", "-o", programDir, "grind/cmd/grind")
		build.Env = append(os.Environ(), "CGO_ENABLED=0") // so that it runs in an image with nothing else
		must(t, build.Run())
	}
	return bounded(filepath.Join(programDir, "grind"), args...)
}

func removeProgram() { _ = os.RemoveAll(programDir) }

func exitCode(err error) int {
	if exit, failed := errors.AsType[*exec.ExitError](err); failed {
		return exit.ExitCode()
	}
	if err != nil {
		return -1
	}
	return 0
}
