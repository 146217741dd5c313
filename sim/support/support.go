// Package support says which features work for which domains on which stores. Every refusal of such a combination
// comes from Refusal, and so does the table in docs/support.md. It asks domains and drivers what they can do, and
// names none of them.
package support

import (
	"cmp"
	"fmt"

	"grind/scenarios/config"
	"grind/service/store"
	"grind/service/store/drivers"
	"grind/sim/workload"
)

// Refusal says why a feature cannot be had for a domain on a store. It returns "" if it can.
func Refusal(feature config.Feature, domain workload.Domain, address store.Address) string {
	c := cell{domain: domain, address: address, driver: drivers.Of(address)}
	if reason := c.holding(); reason != "" {
		return reason
	}
	if reason := domain.Lacks[feature]; reason != "" {
		return reason
	}
	if reason := domain.Lacks[config.Faults]; reason != "" && feature.IsFault() {
		return reason
	}
	for _, r := range rules() {
		if r.feature == feature {
			return r.refusal(c)
		}
	}
	return fmt.Sprintf("grind has no feature called %q", feature)
}

// Features lists them all, in the order of the table.
func Features() (all []config.Feature) {
	for _, r := range rules() {
		all = append(all, r.feature)
	}
	return all
}

// cell is one domain on one store.
type cell struct {
	domain  workload.Domain
	address store.Address
	driver  store.Driver
}

// rule is what a feature needs, beyond a store that can hold the domain.
type rule struct {
	feature config.Feature
	refusal func(cell) string
}

func rules() []rule {
	always := func(cell) string { return "" }
	return []rule{
		{config.Running, always},
		{config.Timing, cell.timing},
		{config.Saturating, cell.timing},
		{config.Planning, cell.planning},
		{config.ConnectionFaults, cell.connectionFaults},
		{config.JobFaults, cell.jobFaults},
		{config.NodeFaults, cell.nodeFaults},
		{config.Elections, cell.elections},
		{config.Partitions, cell.partitions},
		{config.Keeping, cell.keeping},
		{config.Workers, cell.workers},
		{config.EventFiles, always},
		{config.Replay, always},
		{config.ExportK6, cell.outsideLoad},
		{config.Audit, cell.outsideLoad},
	}
}

// unless returns a reason, or "" if the condition that lifts it holds.
func unless(lifted bool, reason string, args ...any) string {
	if lifted {
		return ""
	}
	return fmt.Sprintf(reason, args...)
}

// isServed reports whether the store is a `grind serve`, as opposed to a database or a service of the user's own.
func (c cell) isServed() bool { return c.address.IsService() && c.domain.Served != nil }

func (c cell) holding() string {
	holds := func(d store.Driver) bool { return d.Holds(store.Domain(c.domain.Name)) }
	if holds(c.driver) {
		return ""
	}
	return fmt.Sprintf("this store cannot hold designs of %s: choose %s", c.domain.Name, drivers.Choices(holds))
}

func (c cell) timing() string {
	return unless(c.address != store.Memory, "the memory store only counts rows, and is not timed: choose another")
}

func (c cell) planning() string {
	if c.address.IsService() {
		return "a service says nothing of its database, so no cluster can be sized from it"
	}
	return unless(c.driver.CanBeSized(), "this store's costs say nothing of a cluster's: "+
		"repeat the run with --saturate 20ms, and --store %s", drivers.Names(store.Driver.CanBeSized))
}

func (c cell) connectionFaults() string {
	return unless(c.address.IsServer(), "a store inside grind has no connections to hit")
}

func (c cell) jobFaults() string {
	switch {
	case !c.domain.HasJobs:
		return "no design of this domain has a job"
	case c.isServed():
		return "grind serve runs its own jobs, by its own clock"
	}
	return c.timing()
}

func (c cell) nodeFaults() string {
	return unless(c.address.IsContainer(),
		"grind did not start this store's nodes, and touches only its own containers")
}

func (c cell) elections() string {
	elects := func(d store.Driver) bool { return d.Elections }
	return cmp.Or(c.nodeFaults(), unless(elects(c.driver), "only %s elects a primary", drivers.Names(elects)))
}

func (c cell) partitions() string {
	divides := func(d store.Driver) bool { return d.Datacenters != nil }
	return cmp.Or(c.nodeFaults(),
		unless(divides(c.driver), "grind starts only %s in two datacenters", drivers.Names(divides)),
		unless(c.domain.SpansDatacenters,
			"this domain's players write in one datacenter, so a partition would cut off nobody"))
}

func (c cell) keeping() string {
	if c.address.IsService() {
		return "grind has nowhere to keep a manifest on a service, and cannot tell whether it still has the rows"
	}
	return unless(c.driver.IsDatabaseServer(),
		"a store inside grind is loaded afresh for each run: only %s keep a dataset",
		drivers.Titles(store.Driver.IsDatabaseServer, "and"))
}

func (c cell) workers() string {
	return unless(c.address == store.Memory || c.address.IsURL(),
		"workers share one store: give --store a URL that their pods can reach, or memory")
}

// outsideLoad is for the two commands between which another tool loads a store.
func (c cell) outsideLoad() string {
	return unless(c.address.IsService(), "k6 speaks HTTP, so --store must be the URL of a service")
}
