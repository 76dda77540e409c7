package oneshot

import (
	"math"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"testing"
)

func metric(name string) uint64 {
	samples := []metrics.Sample{{Name: name}}
	metrics.Read(samples)
	return samples[0].Value.Uint64()
}

func TestOnlyTheFirstCollectionIsPutOff(t *testing.T) {
	const usual = 123
	defer debug.SetGCPercent(debug.SetGCPercent(usual))
	Tune()
	if goal := metric("/gc/heap/goal:bytes"); goal < firstCollection<<20 {
		t.Errorf("the collector starts at %d bytes", goal)
	}
	for i := 0; metric("/gc/gogc:percent") != usual; i++ {
		if i == 1000 {
			t.Fatal("the collector does not return to its setting")
		}
		runtime.GC()
	}
}

func TestLimitMemoryYieldsToAnother(t *testing.T) {
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(-1))
	for _, c := range []struct {
		env          string
		before, want int64
	}{
		{"", math.MaxInt64, 512 << 20},
		{"", 600 << 20, 600 << 20},
		{"4GiB", 4 << 30, 4 << 30},
		{"off", math.MaxInt64, math.MaxInt64},
	} {
		t.Setenv("GOMEMLIMIT", c.env)
		debug.SetMemoryLimit(c.before)
		if LimitMemory(512); debug.SetMemoryLimit(-1) != c.want {
			t.Errorf("with GOMEMLIMIT=%s and a limit of %d, got %d", c.env, c.before, debug.SetMemoryLimit(-1))
		}
	}
}
