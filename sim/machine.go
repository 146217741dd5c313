package sim

import (
	"runtime"

	"github.com/shirou/gopsutil/v4/cpu"
	"github.com/shirou/gopsutil/v4/mem"

	"grind/reports/result"
	"grind/sim/traffic"
)

// Version is this release of grind.
const Version = "0.4.0"

func versions() result.Versions {
	return result.Versions{Tool: Version, Generator: traffic.Version, Go: runtime.Version()}
}

// hardware leaves out what the system will not tell.
func hardware() result.Hardware {
	h := result.Hardware{OS: runtime.GOOS, Arch: runtime.GOARCH, Cores: runtime.GOMAXPROCS(0)}
	if processors, err := cpu.Info(); err == nil && len(processors) > 0 {
		h.CPU = processors[0].ModelName
	}
	if memory, err := mem.VirtualMemory(); err == nil {
		h.MemoryBytes = int64(memory.Total)
	}
	return h
}
