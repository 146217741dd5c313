package workload

import (
	"context"

	"grind/service/store/web"
)

// Exporter is a Workload whose service is not `grind serve`, and whose traffic another tool can send there.
type Exporter interface {
	// SendExternally comes before Attach. The workload then writes nothing itself, and puts a prefix before its
	// players' names. Given none, it derives one from the traffic, so that an export and its audit agree.
	SendExternally(ctx context.Context, prefix string) error
	// AttachRecorder takes the place of Attach, for the only variant. standIn gives what replaces each secret.
	AttachRecorder(ctx context.Context, recorder web.Recorder, standIn func(variable string) string) error
}
