package guardian

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/wasmapprove/wasmapprove/abi"
)

const (
	maxAttempts   = 3
	firstPause    = 200 * time.Millisecond // doubled after each attempt
	maxReplyBytes = 1 << 20                // a verdict is a few hundred, but some replies carry the model's reasoning
)

// A transient error is one that another attempt may not have.
type transient struct {
	error
	pause time.Duration // that the server asked for
}

// retry calls attempt until it has a verdict or it is no use going on.
func retry(ctx context.Context, attempt func() (verdict, error)) (verdict, error) {
	for n := 1; ; n++ {
		v, err := attempt()
		t, ok := errors.AsType[transient](err)
		if !ok || n == maxAttempts {
			return v, err
		}
		if deadline, _ := ctx.Deadline(); t.pause > max(0, time.Until(deadline)) {
			return v, fmt.Errorf("%w (it asks to wait %v, which is past the timeout)", err, t.pause)
		}
		select {
		case <-time.After(max(t.pause, firstPause<<(n-1))):
		case <-ctx.Done():
			return v, err
		}
	}
}

// post makes one attempt. It uses no http.Client, so no redirect is followed.
func (g *Guardian) post(ctx context.Context, key secret, body []byte) (verdict, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, g.endpoint.url.String(), bytes.NewReader(body))
	if err != nil {
		return verdict{}, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "wasmapprove-guardian")
	if key != "" {
		request.Header.Set("Authorization", "Bearer "+string(key))
	}
	response, err := cmp.Or(g.config.Transport, http.DefaultTransport).RoundTrip(request)
	if err != nil {
		return verdict{}, transient{error: err}
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(io.LimitReader(response.Body, maxReplyBytes+1))
	switch {
	case response.StatusCode != http.StatusOK:
		return verdict{}, statusError(response, reply)
	case err != nil:
		return verdict{}, transient{error: err}
	case len(reply) > maxReplyBytes:
		return verdict{}, fmt.Errorf("the reply is over the limit of %d MiB", maxReplyBytes>>20)
	}
	return g.read(reply)
}

// read returns the verdict in the body of a successful reply.
func (g *Guardian) read(reply []byte) (verdict, error) {
	if abi.CheckJSON(reply) != nil { // its error may quote a part of the key, which hide would miss
		return verdict{}, transient{error: errors.New("the reply is not JSON")}
	}
	a := g.endpoint.answer(gjson.ParseBytes(reply))
	switch {
	case a.refusal != "", a.stopped == contentFilter: // to ask again would be to work round it
		return verdict{}, errors.New("the model refused: " + cmp.Or(a.refusal, a.stopped))
	case a.stopped != "":
		return verdict{}, transient{error: fmt.Errorf("the model's answer was cut short (%s)%s", a.stopped, detail(reply))}
	case strings.TrimSpace(a.text) == "":
		return verdict{}, errors.New("the model's answer is empty" + detail(reply))
	}
	v, err := parseVerdict(a.text)
	if err != nil {
		return verdict{}, transient{error: err}
	}
	return v, nil
}

func statusError(response *http.Response, reply []byte) error {
	code := response.StatusCode
	switch {
	case code/100 == 3:
		return fmt.Errorf("HTTP %d: redirects are not followed", code)
	case code == http.StatusUnauthorized, code == http.StatusForbidden:
		return fmt.Errorf("HTTP %d: the endpoint wants another key", code) // the reply may quote part of this one
	}
	err := fmt.Errorf("HTTP %d%s", code, detail(reply))
	if mayPass(response) {
		return transient{err, retryAfter(response.Header)}
	}
	return err
}

// mayPass reports whether a failure is one that OpenAI's own clients try again after.
func mayPass(response *http.Response) bool {
	if told, err := strconv.ParseBool(response.Header.Get("X-Should-Retry")); err == nil {
		return told
	}
	code := response.StatusCode
	return code >= 500 || code == http.StatusRequestTimeout || code == http.StatusConflict || code == http.StatusTooManyRequests
}

// detail returns the API's own account of an error, after a colon, or "".
func detail(reply []byte) string {
	if abi.CheckJSON(reply) != nil {
		return ""
	}
	e := gjson.GetBytes(reply, "error")
	if message := cmp.Or(e.Get("message").Str, e.Str); message != "" {
		return ": " + message
	}
	return ""
}

// retryAfter reads a number of milliseconds or of seconds, or a date.
func retryAfter(header http.Header) time.Duration {
	number := func(name string, unit time.Duration) time.Duration {
		const year = 365 * 24 * time.Hour // keeps the duration from overflowing
		if n, _ := strconv.ParseFloat(header.Get(name), 64); n > 0 {
			return time.Duration(min(n*float64(unit), float64(year)))
		}
		return 0
	}
	pause := cmp.Or(number("Retry-After-Ms", time.Millisecond), number("Retry-After", time.Second))
	if date, err := http.ParseTime(header.Get("Retry-After")); err == nil && pause == 0 {
		return time.Until(date)
	}
	return pause
}
