// Package assignment packs a scenario, with its credentials and files, for the workers that will play it.
package assignment

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"go.yaml.in/yaml/v3"

	"grind/input"
	"grind/scenarios"
	"grind/service/api"
	"grind/service/custom"
	"grind/service/store"
	"grind/sim"
	"grind/sim/domains"
)

const fileName = "assignment.json"

// Assignment is all that a worker needs. It travels in a Secret.
type Assignment struct {
	Version string
	Terms
	// Scenario is as a result has it, without credentials. They are in the rest.
	Scenario  json.RawMessage
	Chosen    string
	AnyDesign bool
	Store     string
	Stores    []string          // by variant
	Specs     []json.RawMessage // likewise
	Env       map[string]string
	// Files says where a pod finds each event file, and each file that a URL names. A relative path is in the Secret.
	Files map[string]string
	// Digests has a hash of each event file.
	Digests map[string]uint64
}

// Terms is what the workers have in common besides the scenario.
type Terms struct {
	Dataset      string
	Workers      int
	StartTimeout time.Duration
	// EventFolder, if it is set, is the absolute path of a folder in which every pod has the event files.
	EventFolder string
}

// Pack returns the files of the Secret, by their names.
func Pack(s *scenarios.Scenario, terms Terms) (files map[string][]byte, err error) {
	a := Assignment{
		Version: sim.Version, Terms: terms, Chosen: s.Chosen,
		AnyDesign: s.AnyDesign, Store: string(s.Store),
		Env: map[string]string{}, Files: map[string]string{}, Digests: map[string]uint64{},
	}
	if a.Scenario, err = json.Marshal(s); err != nil {
		return nil, err
	}
	files = map[string][]byte{}
	for _, v := range s.Variants {
		spec, err := json.Marshal(v.Spec)
		if err != nil {
			return nil, err
		}
		a.Stores = append(a.Stores, string(v.Store))
		a.Specs = append(a.Specs, spec)
		if v.Store.IsService() && domains.Of(s).Served != nil {
			a.Env[api.TokenVariable] = os.Getenv(api.TokenVariable)
		}
		u, _ := v.Store.URL() // which has been checked, unless it is the memory store
		for _, key := range u.FileParameters() {
			if path := u.Query.Get(key); a.Files[path] == "" {
				a.Files[path] = fmt.Sprint("file-", len(a.Files)+1)
				if files[a.Files[path]], err = os.ReadFile(path); err != nil {
					return nil, input.Errorf("reading the URL's %s: %w", key, err)
				}
			}
		}
	}
	if err := a.packEvents(s.EventFiles(), files); err != nil {
		return nil, err
	}
	// In a.Scenario a typed password has become a ${NAME}, which is not one to send.
	for _, name := range custom.Variables(fmt.Sprintf("%s %s %s", a.Store, a.Stores, a.Specs)) {
		a.Env[name] = os.Getenv(name)
	}
	files[fileName], err = json.Marshal(a)
	return files, err
}

// Read finds the assignment in the folder that holds the Secret's files.
func Read(dir string) (a Assignment, err error) {
	text, err := os.ReadFile(filepath.Join(dir, fileName))
	if err != nil {
		return a, input.Errorf("a worker runs only in the Job that grind run --workers makes: %w", err)
	}
	err = json.Unmarshal(text, &a)
	for path, name := range a.Files {
		if !filepath.IsAbs(name) {
			a.Files[path] = filepath.Join(dir, name)
		}
	}
	return a, err
}

// Unpack returns the scenario, and sets the variables that it names. It refuses anything but exactly what was sent.
func (a Assignment) Unpack() (*scenarios.Scenario, error) {
	s, err := scenarios.FromJSON(a.Scenario)
	if again, _ := json.Marshal(s); a.Version != sim.Version || err != nil || !bytes.Equal(again, a.Scenario) {
		return nil, errors.Join(
			input.Errorf("the image has grind %s, which does not read this scenario as %s does: build it again, "+
				"under a new tag", sim.Version, a.Version), err,
		)
	}
	for i := range s.Variants {
		s.Variants[i].Store = store.Address(a.Stores[i])
		err = errors.Join(err, yaml.Unmarshal(a.Specs[i], &s.Variants[i].Spec))
	}
	for name, value := range a.Env {
		err = errors.Join(err, os.Setenv(name, value))
	}
	s.Store = store.Address(a.Store)
	s.Chosen = a.Chosen
	s.AnyDesign = a.AnyDesign
	return s, errors.Join(err, a.checkEvents())
}

// Worker returns the part of one worker of a team.
func (a Assignment) Worker(team sim.Team, index int) sim.Worker {
	return sim.Worker{Team: team, Index: index, Count: a.Workers, Dataset: a.Dataset, Files: a.Files}
}
