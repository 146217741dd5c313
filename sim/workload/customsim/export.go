package customsim

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/zeebo/xxh3"

	"grind/service/store/web"
	"grind/sim/workload"
)

// SendExternally implements workload.Exporter. There is always a prefix, since a service may have real players with
// the names in the traffic.
func (w *Workload) SendExternally(ctx context.Context, prefix string) error {
	w.isExternal = true
	w.prefix = prefix
	if prefix != "" {
		return nil
	}
	deliveries, digestErr := workload.Digest(ctx, w.source)
	fields, fieldsErr := json.Marshal(w.Scenario.Traffic.Fields)
	w.prefix = fmt.Sprintf("grind_%010x_", xxh3.HashSeed(fields, deliveries)>>24)
	return errors.Join(digestErr, fieldsErr)
}

// AttachRecorder implements workload.Exporter.
func (w *Workload) AttachRecorder(ctx context.Context, recorder web.Recorder, standIn func(string) string) error {
	v := w.variants[0]
	exported, err := v.design.ForExport(standIn)
	if err != nil {
		return err
	}
	v.design = exported
	v.prefix = w.prefix
	if err := w.survey(ctx, func(int64) {}); err != nil {
		return err
	}
	return v.design.Prepare(ctx, recorder, nil)
}
