package oneshot

import (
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
