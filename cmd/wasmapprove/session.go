package main

import (
	"context"
	"crypto/rand"
	"sync"
	"time"

	"github.com/wasmapprove/wasmapprove/approval"
	"github.com/wasmapprove/wasmapprove/approval/filestore"
	"github.com/wasmapprove/wasmapprove/approval/guardian"
	"github.com/wasmapprove/wasmapprove/internal/workspace"
)

// sessionConfig returns what every session of this program is made of. user
// may be nil.
func (s *setting) sessionConfig(id string, user approval.Reviewer, c *guardian.Conversation) approval.Config {
	return approval.Config{
		ID:       id,
		Policy:   s.policy,
		User:     user,
		Guardian: s.guardian(user, c),
		Store:    filestore.Dir(s.config.Amendments()),
		Resolve:  workspace.Resolve,
		Observe:  s.observer(s.policy),
		Now:      time.Now,
		NewID:    rand.Text,
	}
}

// guardian returns the reviewer that the config names, or nil. One of the user's
// own choosing leaves the managed layer's prompts to the user.
func (s *setting) guardian(user approval.Reviewer, c *guardian.Conversation) approval.Reviewer {
	settings, managed := s.config.Guardian()
	if settings == nil {
		return nil
	}
	model := sync.OnceValues(settings.New)
	return approval.ReviewerFunc(func(ctx context.Context, r approval.Request) (approval.ReviewDecision, error) {
		if !managed && r.Verdict.ManagedPrompt() {
			if user == nil {
				return approval.ReviewDecision{}, approval.ErrUnanswered
			}
			return user.Review(ctx, r)
		}
		g, err := model()
		if err != nil {
			return approval.ReviewDecision{}, err
		}
		return g.In(c).Review(ctx, r)
	})
}
