package config

// Feature is something that grind can do with a scenario, but not for every domain on every store.
type Feature string

// The values of Feature.
const (
	Faults     Feature = "faults"
	Keeping    Feature = "--keep and --reuse"
	Workers    Feature = "--workers"
	EventFiles Feature = "event files"
	Replay     Feature = "replay"
	Audit      Feature = "audit"
)
