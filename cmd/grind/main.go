// Command grind plays game traffic through competing schema designs, and says what each costs and whether it is
// still right. Each subcommand reads flags, makes one library call and prints the outcome.
package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"syscall"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/spf13/cobra"

	"grind/input"
	"grind/reports/compare"
	"grind/service/store"
	"grind/sim"
)

// Exit codes. 99 is also k6's for a failed threshold.
const (
	exitOther       = 1
	exitBadInput    = 2
	exitUnjudged    = 98
	exitFailed      = 99
	exitInterrupted = 130
)

var (
	errFailed   = errors.New("a threshold failed")
	errUnjudged = errors.New("a threshold cannot be judged")
)

func main() {
	// A simulation's live heap is tiny and turns over fast, so the collector would run all the time. It counts
	// this ballast, which is never touched and takes no memory, and so runs far less often.
	ballast := make([]byte, 48<<20)
	// Left alone, the heap grows to twice what is in use, and a run that fits its container is killed. The rest of the
	// limit is for the program itself and for files being written. An error means that there is no container.
	_, _ = memlimit.Set(memlimit.WithRatio(0.7))
	code := execute(untilStopped())
	runtime.KeepAlive(ballast)
	os.Exit(code)
}

func execute(ctx context.Context) int {
	understood := false
	root := &cobra.Command{
		Use:     "grind",
		Short:   "Play game traffic through competing schema designs: what does each cost, and is it still right?",
		Version: sim.Version,
		Long: `Play game traffic through competing schema designs: what does each cost, and is it still right?

Start with "grind run". Exit codes: 0 done, 99 a threshold failed, 98 one cannot be judged, 2 bad input,
130 interrupted, 1 anything else.`,
		SilenceErrors: true, SilenceUsage: true,
		PersistentPreRun: func(*cobra.Command, []string) { understood = true },
	}
	root.AddCommand(runCommand(), generateCommand(), replayCommand(), initCommand(), listCommand(), checkCommand(),
		schemaCommand(), reportCommand(), compareCommand(), gateCommand(), planCommand(), serveCommand(),
		exportCommand(), auditCommand(), workerCommand())

	command, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	message := store.RedactLines(err.Error()) // a URL typed in the wrong place comes back in the error
	switch {
	case ctx.Err() != nil:
		if errors.Is(err, sim.ErrLeftBehind) {
			fmt.Fprintln(os.Stderr, "grind:", message)
		}
		fmt.Fprintln(os.Stderr, "grind: interrupted")
		return exitInterrupted
	case errors.Is(err, errFailed):
		fmt.Fprintln(os.Stderr, "grind:", errFailed)
		return exitFailed
	case errors.Is(err, errUnjudged):
		fmt.Fprintln(os.Stderr, "grind:", errUnjudged)
		return exitUnjudged
	case readerHasLeft(err) && !errors.Is(err, sim.ErrLeftBehind):
		return 0
	case !understood:
		fmt.Fprintf(os.Stderr, "grind: %v\nSee %q.\n", message, command.CommandPath()+" --help")
		return exitBadInput
	}
	fmt.Fprintln(os.Stderr, "grind:", message)
	if input.IsBad(err) {
		return exitBadInput
	} else if errors.Is(err, compare.ErrPartial) {
		return exitUnjudged
	}
	return exitOther
}

// readerHasLeft tells `grind generate | head` from a broken connection to a server.
func readerHasLeft(err error) bool {
	failed, onFile := errors.AsType[*fs.PathError](err)
	return onFile && failed.Path == os.Stdout.Name() && errors.Is(failed, syscall.EPIPE)
}
