package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"grind/serve"
	"grind/service/api"
	"grind/service/store"
	"grind/service/store/drivers"
	"grind/sim"
)

func serveCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "serve",
		Short: "Serve XP, leaderboards and profiles over HTTP",
		Long: `Serve XP, leaderboards and profiles over HTTP, until Ctrl-C or SIGTERM.
It describes itself at /openapi.json, and has /healthz and /metrics.
With ` + api.TokenVariable + ` set, callers must send that as a bearer token. Off loopback it must be set.`,
		Example: "  grind serve\n  grind serve --simulation --design rollup,replace --data /tmp/trial",
		Args:    cobra.NoArgs,
	}
	options := serve.Options{Version: sim.Version, Log: os.Stderr}
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringSliceVar(&options.Designs, "design", nil,
		"at most one for each domain (default rollup-safe,best-safe,normalized)")
	flags.StringVar((*string)(&options.Store), "store", store.Embedded,
		fmt.Sprintf("embedded, or a %s `URL`; or, to keep nothing, memory, %s",
			drivers.Schemes(serve.CanUse),
			drivers.Names(func(d store.Driver) bool { return serve.CanUse(d) && d.Container != nil })))
	flags.StringVar(&options.Listen, "listen", serve.DefaultListen, "the `address` to serve at")
	flags.StringVar(&options.Data, "data", serve.DefaultData, "the `folder` that the service keeps as its own")
	flags.BoolVar(&options.Simulation, "simulation", false,
		"let callers set the clock, as grind run and an exported script do")
	flags.Var(optional(&options.Period, "duration"), "period", "between runs of the rollup job (default 1d)")
	flags.Var(optional(&options.Grace, "duration"), "grace", "how far its cut is held back (default 1h)")
	addServerFlags(flags, &options.StoreOptions)

	command.RunE = func(command *cobra.Command, _ []string) error {
		options.Token = os.Getenv(api.TokenVariable)
		return serve.Run(command.Context(), options)
	}
	return command
}
