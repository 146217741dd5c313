package sim

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"grind/docker"
	"grind/input"
	"grind/reports/result"
	"grind/service/store"
	"grind/service/store/drivers"
	"grind/sim/traffic"
	"grind/sim/workload"
)

// manifestFormat changes with the manifest's layout, and with the rows that a scenario leaves on a server.
const manifestFormat = 1

var datasetName = regexp.MustCompile(`^grind_\d{8}_[a-z2-7]{10}$`)

// manifest is what a kept dataset says of itself, on each of its servers.
type manifest struct {
	Format int `json:"format"`
	// Made is all that decided the rows, as JSON by name.
	Made map[string]string `json:"made"`
	// Writing is set while a run makes timed writes. If it stays set, nobody knows which of them landed.
	Writing  bool             `json:"writing"`
	Bookmark json.RawMessage  `json:"bookmark"`
	Storage  []result.Storage `json:"storage"`
	Seconds  []float64        `json:"seconds"`
}

// loadSettings lists what decides a dataset's rows. The pace, the ages, the thresholds and how rows are asked for do
// not. The texts are compared with those of datasets that earlier releases kept, so their spelling must not change.
func (e *runEnv) loadSettings(ctx context.Context) (map[string]string, error) {
	shaping := *e.scenario
	shaping.Variants = storedVariants(e.scenario)
	for i := range shaping.Variants {
		v := &shaping.Variants[i]
		v.Name, v.Store, v.Options = "", store.Address(drivers.Of(v.Store).Protocol), v.Shaping()
		v.ReadFrom = ""
		v.Cache = ""
		v.BuildIndex = false
		v.Settle = 0
	}
	text, err := json.Marshal(shaping) // which has no other domain's settings, and no secret
	if err != nil {
		return nil, err
	}
	var settings map[string]json.RawMessage
	if err := json.Unmarshal(text, &settings); err != nil {
		return nil, err
	}
	made := map[string]string{"traffic generator": fmt.Sprint(traffic.Version), "event file": "none"}
	for key, value := range settings {
		if !slices.Contains(keysThatShapeNoRow(), key) {
			made[key] = string(value)
		}
	}
	if e.scenario.Events != "" {
		digest, err := workload.Digest(ctx, e.workload.Traffic())
		if err != nil {
			return nil, err
		}
		made["event file"] = fmt.Sprintf("one whose events hash to %016x", digest)
	}
	return made, nil
}

// keysThatShapeNoRow are those of a scenario. What the keys of an event file decide is in its digest, and what store
// and options decide is in the variants.
func keysThatShapeNoRow() []string {
	return []string{
		"name", "description", "events", "date_order", "columns", "store", "options", "measure", "saturation",
		"thresholds",
	}
}

// reopen connects to a kept dataset, and refuses one that would not give the result of a fresh load.
func (r *run) reopen(ctx context.Context) (err error) {
	for _, c := range r.servers() {
		c.backend.stays = true
		if c.backend.address.IsContainer() && !c.borrowed {
			if c.cluster, err = docker.Find(ctx, c.spec); errors.Is(err, docker.ErrNotFound) {
				return r.cannotReuse("%w, or it was not kept on %s", err, c.backend.address)
			} else if err != nil {
				return err
			}
		}
		if err := c.connect(ctx); err != nil {
			return err
		}
	}
	if _, err := r.readManifest(ctx); err != nil {
		return err
	}
	for _, c := range r.servers() {
		if err := c.server.Reopen(ctx, c.backend.variants); err != nil {
			return err
		}
		if cache := c.backend.cache; cache != nil { // which is never kept
			if err := cache.start(ctx, r.Progress.Note); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *run) cannotReuse(format string, args ...any) error {
	return input.Errorf("cannot reuse %s: %w.\nRun with --keep to load a new one", r.Reuse, fmt.Errorf(format, args...))
}

func (r *run) readManifest(ctx context.Context) (m manifest, _ error) {
	var texts []string
	for _, c := range r.servers() {
		text, err := c.server.Manifest(ctx, c.backend.variants[0].Namespace)
		if err != nil {
			return m, fmt.Errorf("reading the manifest of %s: %w", r.Reuse, err)
		} else if text == "" {
			return m, r.cannotReuse("%s has no such dataset", c.backend.address)
		}
		texts = append(texts, text)
	}
	if err := json.Unmarshal([]byte(texts[0]), &m); err != nil || m.Format != manifestFormat ||
		len(m.Storage) != len(m.Seconds) {
		return m, r.cannotReuse("%w", workload.ErrDamagedBookmark)
	}
	// The variants come first, since they decide the domain, and so which other settings there are.
	for _, key := range append([]string{"variants"}, slices.Sorted(maps.Keys(r.made))...) {
		if m.Made[key] != r.made[key] {
			return m, r.cannotReuse("it was loaded with another %s setting:\n  then: %s\n  now:  %s", key, m.Made[key],
				r.made[key])
		}
	}
	if m.Writing || len(slices.Compact(texts)) > 1 {
		return m, r.cannotReuse("another run is writing to it, or stopped while it was")
	}
	if err := r.workload.CheckBookmark(m.Bookmark, r.operations()); err != nil {
		return m, r.cannotReuse("%w", err)
	}
	return m, nil
}

// resume takes the place of loading. It reads the manifest again, since the simulation may have taken a while.
func (r *run) resume(ctx context.Context, age int) error {
	m, err := r.readManifest(ctx)
	if err != nil {
		return err
	}
	if err := r.workload.Resume(ctx, m.Bookmark); err != nil {
		return fmt.Errorf("reusing %s: %w", r.Reuse, err)
	}
	for i, v := range r.stored {
		v.Ages[age].Storage = &m.Storage[i]
		v.Loaded.Seconds = m.Seconds[i]
	}
	m.Writing = true
	return r.writeManifest(ctx, m)
}

// bookmark records where the timed writes have left a dataset.
func (r *run) bookmark(ctx context.Context) error {
	mark, err := r.workload.Bookmark(ctx)
	if err != nil {
		return err
	}
	m := manifest{Format: manifestFormat, Made: r.made, Bookmark: mark}
	for _, v := range r.stored {
		m.Storage = append(m.Storage, *v.Ages[len(v.Ages)-1].Storage)
		m.Seconds = append(m.Seconds, v.Loaded.Seconds)
	}
	return r.writeManifest(ctx, m)
}

func (r *run) writeManifest(ctx context.Context, m manifest) error {
	text, err := json.Marshal(m)
	for _, c := range r.servers() {
		if err == nil {
			err = c.server.SaveManifest(ctx, string(text))
		}
	}
	if err != nil {
		return fmt.Errorf("saving the manifest of %s: %w", r.dataset, err)
	}
	return nil
}

// keep leaves the rows where they are, and says so in the result.
func (r *run) keep() {
	r.result.Dataset = &result.Dataset{Name: r.dataset, Reused: r.Reuse != ""}
	for _, c := range r.servers() {
		c.backend.stays = true
		r.result.Dataset.Remove = append(r.result.Dataset.Remove, c.howToRemove()...)
	}
}
