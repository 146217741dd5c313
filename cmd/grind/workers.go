package main

import (
	"cmp"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"grind/docker/kube"
	"grind/input"
	"grind/sim/workers"
)

type workerFlags struct {
	kube.Pods
	dryRun bool
	set    *pflag.FlagSet
}

func usualRequests() map[string]string { return map[string]string{"cpu": "2", "memory": "1Gi"} }

func addWorkerFlags(to *pflag.FlagSet) *workerFlags {
	f := &workerFlags{set: pflag.NewFlagSet("", pflag.ContinueOnError)}
	f.set.SortFlags = false
	f.set.IntVar(&f.Workers, "workers", 0, "divide the players and the rate among so many pods on Kubernetes")
	f.set.StringVar(&f.Image, "worker-image", "", "their `image`, built from docker/Dockerfile")
	f.set.StringVar(&f.PullSecret, "pull-secret", "", "the `Secret` that pulls it")
	f.set.StringVar(&f.EventFolder, "worker-events", "", "the `folder` in which they have large event files")
	f.set.StringVar(&f.Volume, "worker-volume", "", "a PersistentVolumeClaim to mount at that folder, by its `name`")
	f.set.StringToStringVar(&f.Requests, "worker-requests", usualRequests(), "what each requests")
	f.set.StringToStringVar(&f.Limits, "worker-limits", nil, "each one's limits, if the namespace demands any")
	f.set.StringToStringVar(&f.NodeSelector, "node-selector", nil, "the labels of the nodes that they may run on")
	f.set.DurationVar(&f.StartTimeout, "start-timeout", 5*time.Minute, "how long they may take to be running")
	f.set.StringVar(&f.Kubeconfig, "kubeconfig", "", "the `file`, as for kubectl")
	f.set.StringVar(&f.Context, "context", "", "its context")
	f.set.StringVar(&f.Namespace, "namespace", "", "the namespace (default: the context's)")
	f.set.BoolVar(&f.dryRun, "dry-run", false, "print their manifests, and run nothing")
	to.AddFlagSet(f.set)
	return f
}

// wanted refuses any of the flags without --workers: --dry-run alone would really run.
func (f *workerFlags) wanted() (wanted bool, err error) {
	for resource, amount := range usualRequests() { // pflag drops them all once one is given
		f.Requests[resource] = cmp.Or(f.Requests[resource], f.Limits[resource], amount)
	}
	wanted = f.set.Lookup("workers").Changed
	f.set.VisitAll(func(flag *pflag.Flag) {
		if flag.Changed && !wanted {
			err = input.Errorf("--%s goes with --workers", flag.Name)
		}
	})
	return wanted, err
}

func workerCommand() *cobra.Command {
	return &cobra.Command{
		Use: "worker JOB", Hidden: true, Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			options := simOptions("")
			options.Progress.Terminal = false
			return workers.Work(command.Context(), args[0], options)
		},
	}
}
