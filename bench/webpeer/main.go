// Webpeer does for the benchmark in web/ what needs Go.
//
//	webpeer opa < POLICY.rego        writes data.bench.result, compiled to Wasm
//	webpeer native BUNDLE < LINES    writes the nanoseconds that a line of
//	                                 "check --batch" takes
package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"math"
	"os"
	"runtime/debug"
	"slices"
	"time"

	"github.com/open-policy-agent/opa/v1/rego"

	"github.com/wasmapprove/wasmapprove/approval"
	"github.com/wasmapprove/wasmapprove/policy"
)

func main() {
	input, err := io.ReadAll(os.Stdin)
	switch args := os.Args[1:]; {
	case err != nil:
	case len(args) == 1 && args[0] == "opa":
		err = compileRego(string(input))
	case len(args) == 2 && args[0] == "native":
		err = timeLines(args[1], slices.Collect(bytes.Lines(input)))
	default:
		err = errors.New("usage: webpeer (opa | native BUNDLE)")
	}
	if err != nil {
		log.Fatal(err)
	}
}

func compileRego(source string) error {
	r := rego.New(rego.Query("result = data.bench.result"), rego.Module("bench.rego", source))
	compiled, err := r.Compile(context.Background(), rego.CompilePartial(false))
	if err != nil {
		return err
	}
	_, err = os.Stdout.Write(compiled.Bytes)
	return err
}

// timeLines reports the fastest pass over the lines in two seconds of them.
func timeLines(path string, lines [][]byte) error {
	debug.SetGCPercent(400) // as "check --batch" does
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	p, err := policy.Load(data)
	if err != nil {
		return err
	}
	var answer []byte
	best := time.Duration(math.MaxInt64)
	for end := time.Now().Add(2 * time.Second); time.Now().Before(end); {
		start := time.Now()
		for _, line := range lines {
			c, err := approval.ParseCheck(line, approval.DefaultContext(), "")
			if err != nil {
				return err
			}
			verdict, requirement, err := c.Decide(p, nil)
			if err != nil {
				return err
			}
			answer = c.AppendResult(answer[:0], &verdict, &requirement)
		}
		best = min(best, time.Since(start))
	}
	_, err = fmt.Println(best.Nanoseconds() / int64(len(lines)))
	return err
}
