package supporttest

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"grind/scenarios"
	"grind/sim"
)

// exportedRequest is as much of a request for k6 as one without secrets has.
type exportedRequest struct{ Method, Path, Body, Now string }

// exportWrites returns the writes of each delivery in an export, with a prefix before each name.
func (c *cells) exportWrites(t *testing.T, prefix string) (writes [][]exportedRequest, _ error) {
	s, err := c.load(t)
	if err != nil {
		return nil, err
	}
	s.Variants[0].Job, s.Variants[0].Period = nil, nil // a job of the user's own cannot be exported
	dir := t.TempDir()
	if _, err := sim.ExportK6(t.Context(), s, sim.Options{Prefix: prefix}, dir); err != nil {
		return nil, err
	}
	text, err := os.ReadFile(filepath.Join(dir, "deliveries.jsonl"))
	if err != nil {
		return nil, err
	}
	for line := range bytes.Lines(text) {
		var delivery struct{ Write []exportedRequest }
		if err := json.Unmarshal(line, &delivery); err != nil {
			return nil, err
		}
		writes = append(writes, delivery.Write)
	}
	return writes, nil
}

func (c *cells) export(t *testing.T) error {
	writes, err := c.exportWrites(t, "")
	if err != nil {
		return err
	}
	if err := c.runPlainly(t); err != nil {
		return err
	}
	if want := c.plain.Traffic.Deliveries; int64(len(writes)) != want {
		t.Errorf("%d deliveries were exported, of %d", len(writes), want)
	}
	return nil
}

// audit must fail before an export has been sent to the service, and pass afterwards.
func (c *cells) audit(t *testing.T) error {
	prefix := rand.Text()[:8]
	s, err := c.load(t)
	if err != nil {
		return err
	}
	before, err := sim.Run(t.Context(), s, sim.Options{AuditOnly: true, Prefix: prefix})
	if err != nil {
		return err
	}
	if before.Variants[0].Audit.PlayersWrong == 0 {
		t.Error("a service that had been sent nothing passed its audit")
	}
	writes, err := c.exportWrites(t, prefix)
	if err != nil {
		return err
	}
	for _, request := range slices.Concat(writes...) {
		if err := request.send(t.Context(), string(c.address)); err != nil {
			return err
		}
	}
	_, err = c.run(t, func(_ *scenarios.Scenario, options *sim.Options) {
		options.AuditOnly = true
		options.Prefix = prefix
	})
	return err
}

// send does what the script for k6 does.
func (r exportedRequest) send(ctx context.Context, base string) error {
	request, err := http.NewRequestWithContext(ctx, r.Method, base+r.Path, strings.NewReader(r.Body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	if r.Now != "" {
		request.Header.Set("Grind-Now", r.Now)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	if err := response.Body.Close(); err != nil || response.StatusCode < http.StatusMultipleChoices {
		return err
	}
	return fmt.Errorf("%s %s: %s", r.Method, r.Path, response.Status)
}
