package main

import (
	"cmp"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"grind/input"
	"grind/reports"
	"grind/reports/plan"
	"grind/reports/result"
	"grind/service/store"
	"grind/service/store/drivers"
)

func planCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "plan RESULT --players N",
		Short: "Project the servers, disk and cost that each design needs, month by month", Args: cobra.ExactArgs(1),
		Long: `Project the servers, disk and cost that each design needs, month by month,
and write a page that shows every input and formula.
RESULT must be of a run on ` + drivers.Titles(store.Driver.CanBeSized, "or") + ", and is best made with --saturate.",
		Example: "  grind run --store cassandra --saturate 20ms --out result\n  grind plan result --players 5M " +
			"--months 12",
	}
	in := plan.Defaults()
	set := command.Flags()
	folder := reports.Folder{}
	set.Var(textFlag{&in.Players, "count"}, "players", "how many players, such as 5M")
	set.Var(textFlag{&in.Months, "count"}, "months", "how long they play")
	set.Float64Var(&in.Entries, "entries", 0, "entries a player a week (default: the scenario's)")
	set.Float64Var(&in.Reads, "reads", 0, "reads a player a day (default: the scenario's for each write)")
	set.Float64Var(&in.Peak, "peak", in.Peak, "the busiest hour's traffic, over the average's")
	set.Var(textFlag{&in.Replication, "count"}, "replication", "copies of each row")
	set.Var(textFlag{&in.Headroom, "share"}, "headroom", "CPU and disk to leave free")
	set.Var(textFlag{&in.Outage, "duration"}, "outage", "how long an outage holds writes back")
	set.Float64Var(&in.NodeCores, "node-cores", in.NodeCores, "a server's cores")
	set.Var(textFlag{&in.NodeMemory, "size"}, "node-memory", "its memory")
	set.Var(textFlag{&in.NodeDisk, "size"}, "node-disk", "its disk")
	set.Float64Var(&in.NodePrice, "node-price", in.NodePrice, "its price a month, in any currency")
	format := addFormatFlag(command, "")
	set.StringVar(&folder.Path, "out", "",
		"the `folder` for plan.html and plan.json (default: a new one in grind-results)")
	set.BoolVar(&folder.Overwrite, "overwrite", false, "replace an earlier plan in that folder")
	command.RunE = func(_ *cobra.Command, args []string) error {
		// In the library, 0 stands for the scenario's figure.
		if set.Changed("entries") && in.Entries == 0 || set.Changed("reads") && in.Reads == 0 {
			return input.Errorf("--entries and --reads must be above 0: for next to none, give 0.001")
		}
		found, err := result.Open(args[0])
		if err != nil {
			return err
		}
		projected, err := plan.New(found, in)
		if err != nil {
			return err
		}
		document, err := reports.PlanDocument(projected)
		if err != nil {
			return err
		}
		if err := document.Formats(proseWidth()).Write(os.Stdout, *format); err != nil && !readerHasLeft(err) {
			return err
		}
		folder.Path = cmp.Or(folder.Path, freshFolder(found.Name+"-plan", time.Now()))
		page, err := folder.SavePlan(projected)
		if err == nil {
			fmt.Fprintln(os.Stderr, "\nSaved", page+", with every formula, and its figures as plan.json")
		}
		return err
	}
	return command
}
