package docker

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"github.com/testcontainers/testcontainers-go"

	"grind/service/store"
	"grind/service/store/drivers"
)

// Spec is a cluster to start.
type Spec struct {
	// Name labels all that is made for the cluster. It must be unique.
	Name  string
	Store store.Address
	Image string
	Nodes int
	// TwoDatacenters puts each of two nodes in one of its own.
	TwoDatacenters bool
	// Customize changes each container before it is made, as a test of logins or TLS must.
	Customize []testcontainers.ContainerCustomizer
	// Login completes the URL by which the server is asked whether it is ready, for one that is customized.
	Login func(*store.URL)
}

// Image returns the image for a store: the one chosen, else the one in GRIND_<STORE>_IMAGE, else the official one. It
// is "" for a store that grind cannot start.
func Image(name store.Address, chosen store.Options) string {
	driver, err := drivers.FindContainer(name)
	if err != nil {
		return ""
	}
	official := driver.Container.Image
	if chosen.Version != "" {
		repository, _, _ := strings.Cut(official, ":")
		return repository + ":" + chosen.Version
	}
	return cmp.Or(chosen.Image, os.Getenv("GRIND_"+strings.ToUpper(driver.Name)+"_IMAGE"), official)
}

// driver returns the driver whose recipe makes the cluster.
func (s Spec) driver() (store.Driver, error) {
	driver, err := drivers.FindContainer(s.Store)
	if err == nil && s.TwoDatacenters && driver.Datacenters == nil {
		err = fmt.Errorf("grind cannot start %s in two datacenters", driver.Title)
	}
	return driver, err
}

// nodeMemoryMiB is what each node may take for itself, given the engine's bytes. Left alone, each would take half of
// the machine or more. The rest is for the system's cache of files.
func (s Spec) nodeMemoryMiB(engineMemory int64) int64 {
	return min(max(engineMemory>>20/4/int64(s.Nodes), 1<<10), 8<<10)
}
