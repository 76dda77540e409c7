package appserver

import (
	"encoding/json"
	"errors"
	"strconv"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/approval"
)

type rawJSON = json.RawMessage

// appendOutcome appends the result of a decision, which refusal has ended unless
// it is nil. Every request comes here, so it uses no reflection.
func appendOutcome(dst []byte, c *approval.Check, o *approval.Outcome, refusal error) []byte {
	status := statusOf(o, refusal)
	dst = append(append(dst, `{"status":"`...), status.String()...)
	dst = append(append(dst, `","by":"`...), o.By.String()...)
	dst = append(append(dst, `","label":"`...), o.Label()...)
	dst = append(dst, '"')
	if refusal != nil {
		dst = appendText(dst, "message", refusal.Error())
	} else {
		dst = appendAttempt(append(dst, `,"attempt":`...), &o.Attempt)
		dst = strconv.AppendBool(append(dst, `,"coversRetry":`...), o.CoversRetry)
	}
	dst = appendText(appendText(dst, "hook", o.Hook), "warning", o.Warning)
	if c.Action.Kind == abi.RequestPermissions {
		grant := object{"permissions": profileOf(&o.Grant.Permissions), "scope": o.Grant.Scope}
		with(grant, "strictAutoReview", o.Grant.Strict)
		dst = append(append(dst, `,"grant":`...), marshal(grant)...)
	}
	if o.Amendment != nil {
		dst = append(append(dst, `,"amendment":`...), marshal(o.Amendment)...)
	}
	if o.Status != approval.StatusFailed {
		dst = c.AppendResult(append(dst, `,"check":`...), &o.Verdict, &o.Requirement)
	}
	return append(dst, '}')
}

// statusOf is "approved" only if nothing went wrong after the approval either.
func statusOf(o *approval.Outcome, refusal error) approval.Status {
	switch {
	case refusal == nil, o.Status != approval.StatusApproved:
		return o.Status
	case errors.Is(refusal, approval.ErrAborted):
		return approval.StatusAborted
	case errors.Is(refusal, approval.ErrForbidden):
		return approval.StatusForbidden
	case errors.Is(refusal, approval.ErrDenied):
		return approval.StatusDenied
	case errors.Is(refusal, approval.ErrTimedOut):
		return approval.StatusTimedOut
	case errors.Is(refusal, errCanceled):
		return approval.StatusCanceled
	}
	return approval.StatusFailed
}

// appendText appends a member after a comma, unless value is empty.
func appendText(dst []byte, key, value string) []byte {
	if value == "" {
		return dst
	}
	return abi.AppendString(append(dst, `,"`+key+`":`...), value)
}

func appendAttempt(dst []byte, at *approval.Attempt) []byte {
	dst = strconv.AppendInt(append(dst, `{"number":`...), int64(at.Number), 10)
	dst = strconv.AppendBool(append(dst, `,"unsandboxed":`...), at.Unsandboxed)
	if at.Permissions != nil {
		dst = append(append(dst, `,"permissions":`...), marshal(profileOf(at.Permissions))...)
	}
	return append(dst, '}')
}
