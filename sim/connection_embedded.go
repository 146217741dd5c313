package sim

import (
	"context"

	"grind/reports/result"
	"grind/scenarios"
	"grind/service/store"
	"grind/service/store/drivers"
	"grind/sim/workload"
)

// embeddedConnection is to a store inside grind, whose files are in the scratch folder.
type embeddedConnection struct {
	backend  *backend
	dir      string
	database store.Database
}

func (c *embeddedConnection) open(context.Context, func(string)) error {
	database, err := drivers.Of(c.backend.address).Create(c.dir, c.backend.variants)
	if err == nil {
		c.database = database
	}
	return err
}

func (c *embeddedConnection) handle() workload.Backend { return workload.Backend{Database: c.database} }

func (c *embeddedConnection) describe(slot int, _ scenarios.Variant) *result.Database {
	return describeDatabase(c.database.Describe(slot))
}

func (c *embeddedConnection) close() error {
	if c.database == nil {
		return nil
	}
	return c.database.Close()
}
