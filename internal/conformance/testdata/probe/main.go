// Probe is a hook that does whatever its tool name says, to try the sandbox.
package main

import (
	crand "crypto/rand"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"time"

	"github.com/wasmapprove/wasmapprove/guest"
)

func init() { guest.Handle(probe) }
func main() {}

var (
	calls int
	hoard [][]byte
)

func probe(in *guest.Input) guest.Output {
	switch in.ToolName {
	case "observe":
		return guest.Deny(observe())
	case "reach":
		_, read := os.ReadFile("/probe")
		_, stdin := os.Stdin.Read(make([]byte, 1))
		return guest.Deny(fmt.Sprint(read != nil, stdin != nil, len(os.Environ()), len(os.Args)))
	case "grow":
		hoard = append(hoard, make([]byte, 20<<20))
		return guest.Deny(fmt.Sprint(len(hoard)))
	case "log":
		fmt.Fprintln(os.Stderr, strings.Repeat("noise ", 10_000))
	case "loop":
		for {
			calls++
		}
	case "recurse":
		recurse(0)
	case "allocate":
		for {
			hoard = append(hoard, make([]byte, 1<<20))
		}
	case "panic":
		panic("out of ideas")
	case "exit":
		os.Exit(0)
	case "sleep":
		time.Sleep(time.Hour)
	case "block":
		<-make(chan int)
	case "print":
		fmt.Println("garbage")
	}
	return guest.Output{}
}

func recurse(n int) int { return recurse(n+1) + 1 }

// observe reports all that differs between runs of a native program.
func observe() string {
	calls++
	var order []int
	for k := range map[int]bool{1: true, 2: true, 3: true, 4: true, 5: true, 6: true, 7: true, 8: true, 9: true} {
		order = append(order, k)
	}
	return fmt.Sprint(calls, " ", time.Now().UTC().Format(time.RFC3339Nano), order, rand.Uint64(), crand.Text(), new(int))
}
