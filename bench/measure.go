package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"time"
)

// A sampler takes one measurement, in nanoseconds.
type sampler func() (float64, error)

// race has samplers take turns, and returns the median of each.
func (e *env) race(samplers ...sampler) ([]float64, error) {
	const warmUp, least, leastIfSlow, slow = 2, 9, 3, 5 * time.Second
	samples := make([][]float64, len(samplers))
	start := time.Now()
	for round := -warmUp; round < leastIfSlow || round < least && time.Since(start) < slow || time.Since(start) < e.time; round++ {
		for i, sample := range samplers {
			ns, err := sample()
			if err != nil {
				return nil, err
			}
			if round >= 0 {
				samples[i] = append(samples[i], ns)
			}
		}
	}
	medians := make([]float64, len(samplers))
	for i, s := range samples {
		slices.Sort(s)
		medians[i] = s[len(s)/2]
	}
	return medians, nil
}

// calls samples the mean time of a warm call of f, which is told how many came
// before it. A sample has enough calls to dwarf the reading of the clock.
func calls(f func(i int) error) sampler {
	const warmTime, sampleTime = 500 * time.Millisecond, time.Millisecond
	done, perSample := 0, 0
	return func() (float64, error) {
		if perSample == 0 {
			for start := time.Now(); time.Since(start) < warmTime; done++ {
				if err := f(done); err != nil {
					return 0, err
				}
			}
			perSample = 1 + done/int(warmTime/sampleTime)
		}
		start := time.Now()
		for end := done + perSample; done < end; done++ {
			if err := f(done); err != nil {
				return 0, err
			}
		}
		return float64(time.Since(start)) / float64(perSample), nil
	}
}

// process samples the time from the start of a command to its exit. Its output
// must contain want.
func process(want string, command func() *exec.Cmd) sampler {
	return func() (float64, error) {
		// Pipes would add the waking of our goroutines to the command's time.
		out, err := os.CreateTemp("", "wasmapprove-bench-")
		if err != nil {
			return 0, err
		}
		defer os.Remove(out.Name())
		defer out.Close()
		cmd := command()
		cmd.Stdout, cmd.Stderr = out, out
		start := time.Now()
		err = cmd.Run()
		elapsed := time.Since(start)
		printed, readErr := os.ReadFile(out.Name())
		if err := errors.Join(err, readErr); err != nil {
			return 0, fmt.Errorf("%s: %w: %.500s", cmd, err, printed)
		}
		if !bytes.Contains(printed, []byte(want)) {
			return 0, fmt.Errorf("%s printed %.500q, want %q", cmd, printed, want)
		}
		return float64(elapsed), nil
	}
}
