package main

import (
	"fmt"
	"io"
	"sync/atomic"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/approval"
	"github.com/wasmapprove/wasmapprove/internal/jsonl"
	"github.com/wasmapprove/wasmapprove/internal/workspace"
)

// checkBatch answers each line of in, and returns the strictest status.
func checkBatch(s *setting, in io.Reader, out io.Writer) (exitCode, error) {
	longRun()
	s.context.Workspace = "" // it is the cwd of each line's action
	var seen [exitForbidden + 1]atomic.Bool
	err := jsonl.NewReader(in, abi.MaxActionBytes).Answer(out, func(dst, line []byte) []byte {
		dst, status := answerLine(s, dst, line)
		if !seen[status].Load() {
			seen[status].Store(true)
		}
		return dst
	})
	if err == nil && seen[exitFailure].Load() {
		err = exitFailure
	}
	status := exitForbidden
	for status > exitOK && !seen[status].Load() {
		status--
	}
	return status, err
}

func answerLine(s *setting, dst, line []byte) ([]byte, exitCode) {
	if line == nil {
		return approval.AppendError(dst, fmt.Errorf("line is over the limit of %d MiB", abi.MaxActionBytes>>20)), exitFailure
	}
	check, err := approval.ParseCheck(line, s.context, s.cwd)
	if err != nil {
		return approval.AppendError(dst, err), exitFailure
	}
	verdict, requirement, err := check.Decide(s.policy, workspace.Resolve)
	if err != nil {
		return approval.AppendError(dst, err), exitFailure
	}
	return check.AppendResult(dst, &verdict, &requirement), statusOf(requirement.Type)
}
