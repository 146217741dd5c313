package sim

import (
	"runtime"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/shirou/gopsutil/v4/cpu"
	"github.com/shirou/gopsutil/v4/mem"

	"grind/reports/result"
	"grind/sim/traffic"
)

// Version is this release of grind.
const Version = "0.5.0"

func versions() result.Versions {
	return result.Versions{Tool: Version, Generator: traffic.Version, Go: runtime.Version()}
}

// hardware leaves out what the system will not tell. In a container, its cores and memory are the container's.
func hardware() result.Hardware {
	h := result.Hardware{OS: runtime.GOOS, Arch: runtime.GOARCH, Cores: runtime.GOMAXPROCS(0)}
	if processors, err := cpu.Info(); err == nil && len(processors) > 0 {
		h.CPU = processors[0].ModelName
	}
	h.MemoryBytes = usableMemory(memlimit.FromCgroup).bytes
	return h
}

// memoryLimit is the most that this process may use. It is zero if the system will not tell.
type memoryLimit struct {
	bytes        int64
	isContainers bool // and not the machine's
}

// usableMemory is the lower of the machine's memory and the limit of the process's container, if it has one.
func usableMemory(containerLimit memlimit.Provider) (usable memoryLimit) {
	if machine, err := mem.VirtualMemory(); err == nil {
		usable.bytes = int64(machine.Total)
	}
	if limit, err := containerLimit(); err == nil && limit < uint64(usable.bytes) {
		return memoryLimit{bytes: int64(limit), isContainers: true}
	}
	return usable
}
