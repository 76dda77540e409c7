// Package guardian is a reviewer that asks a model, at any endpoint that speaks
// OpenAI's Chat Completions or Responses API.
//
// It approves only on a well-formed verdict of "allow". Every failure denies,
// and silence times out. All that the agent wrote reaches the model as data.
// The key goes to the configured endpoint and nowhere else: not after a
// redirect, and not into a message.
package guardian

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/wasmapprove/wasmapprove/approval"
)

// DefaultTimeout is how long a review may take unless the [Config] says otherwise.
const DefaultTimeout = 90 * time.Second

// A Config says which model reviews. Endpoint and Model are required.
type Config struct {
	// Endpoint is the API's base URL, such as http://localhost:8080/v1, or the
	// whole URL if that ends in /chat/completions or /responses.
	Endpoint string
	Model    string

	// Key returns the bearer token, if one is needed. It is a function so that
	// printing a Config shows nothing. An error denies the request under review.
	Key func() (string, error)

	// Timeout bounds one review, with all its attempts.
	Timeout time.Duration

	// Policy is added to the model's instructions.
	Policy string

	// Transport makes the requests. If it is nil, [http.DefaultTransport] does.
	Transport http.RoundTripper
}

// A Guardian is an [approval.Reviewer]. It is safe for concurrent use, by any
// number of sessions that have different ids.
type Guardian struct {
	config   Config
	endpoint endpoint
	breaker  breaker
}

// New returns a Guardian. It makes no request yet.
func New(config Config) (*Guardian, error) {
	if config.Model == "" {
		return nil, errors.New("guardian: no model is named")
	}
	if config.Timeout < 0 {
		return nil, errors.New("guardian: the timeout is negative")
	}
	e, err := parseEndpoint(config.Endpoint)
	if err != nil {
		return nil, fmt.Errorf("guardian: %w", err)
	}
	config.Timeout = cmp.Or(config.Timeout, DefaultTimeout)
	return &Guardian{config: config, endpoint: e}, nil
}

// Review judges r with no transcript, and so with no sign of the user's consent.
// It answers Approved, Denied or TimedOut, or Abort once a turn has had too many
// denials. The error is nil unless ctx is done.
func (g *Guardian) Review(ctx context.Context, r approval.Request) (approval.ReviewDecision, error) {
	return g.review(ctx, &r, new(Conversation))
}

// In returns a reviewer that is like g, but shows the model the transcript of c.
func (g *Guardian) In(c *Conversation) approval.Reviewer {
	return approval.ReviewerFunc(func(ctx context.Context, r approval.Request) (approval.ReviewDecision, error) {
		return g.review(ctx, &r, c)
	})
}

const (
	noWorkaround = "Do not try to reach the same result another way. Choose something safer, or explain the risk to the user and ask."
	noVerdict    = "That is no verdict on the action, but it is not approved."
)

func (g *Guardian) review(ctx context.Context, r *approval.Request, c *Conversation) (approval.ReviewDecision, error) {
	turn := turnKey{r.SessionID, r.TurnID}
	if g.breaker.tripped(turn) {
		return approval.ReviewDecision{Kind: approval.Abort}, nil
	}
	limited, cancel := context.WithTimeout(ctx, g.config.Timeout)
	defer cancel()
	v, err := g.assess(limited, r, c)
	if ctx.Err() != nil {
		return approval.ReviewDecision{}, context.Cause(ctx)
	}
	tally := g.breaker.record(turn, err == nil && !v.allow)
	switch {
	case err != nil && limited.Err() != nil:
		c.notify("Automatic approval review timed out while evaluating the requested approval.")
		return approval.ReviewDecision{Kind: approval.TimedOut}, nil
	case err != nil:
		failed := "Automatic approval review failed: " + err.Error()
		c.notify(failed)
		return approval.ReviewDecision{Rejection: failed + "\n" + noVerdict}, nil
	}
	c.notify(v.String())
	switch {
	case tally.tripped:
		c.notify(tally.String())
		return approval.ReviewDecision{Kind: approval.Abort}, nil
	case v.allow:
		return approval.ReviewDecision{Kind: approval.Approved}, nil
	}
	return approval.ReviewDecision{
		Rejection: "This action was rejected due to unacceptable risk.\nReason: " + v.rationale + "\n" + noWorkaround,
	}, nil
}

// assess returns the model's verdict. Neither that nor the error holds the key.
func (g *Guardian) assess(ctx context.Context, r *approval.Request, c *Conversation) (verdict, error) {
	key, err := g.key()
	if err != nil {
		return verdict{}, err
	}
	evidence, err := evidence(r, c.transcript())
	if err != nil {
		return verdict{}, err
	}
	body, err := g.endpoint.body(g.config.Model, instructions(g.config.Policy), evidence)
	if err != nil {
		return verdict{}, err
	}
	v, err := retry(ctx, func() (verdict, error) { return g.post(ctx, key, body) })
	if err != nil {
		return verdict{}, errors.New(key.hide(err.Error()))
	}
	v.rationale = key.hide(v.rationale)
	return v, nil
}
