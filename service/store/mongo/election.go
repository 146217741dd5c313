package mongo

import (
	"context"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"grind/service/store"
)

// StepDown has the primary give way, and not stand again for so many seconds. If there is none, it waits for one.
func (s *Server) StepDown(ctx context.Context, seconds int) (err error) {
	const attempts, catchUp = 30, 1
	command := bson.D{
		{Key: "replSetStepDown", Value: max(seconds, catchUp+1)}, {Key: "secondaryCatchUpPeriodSecs", Value: catchUp},
		{Key: "force", Value: true},
	}
	for range attempts {
		limited, cancel := context.WithTimeout(ctx, store.ConnectTimeout)
		err = s.client.Database("admin").RunCommand(limited, command).Err()
		cancel()
		if err == nil || store.Pause(ctx, time.Second) != nil {
			break
		}
	}
	return err
}
