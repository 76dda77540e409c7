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
	_, managed := s.config.Guardian()
	return approval.Config{
		ID:                id,
		Policy:            s.policy,
		User:              user,
		Guardian:          s.guardian(c),
		GuardianIsManaged: managed,
		Store:             filestore.Dir(s.config.Amendments()),
		Resolve:           workspace.Resolve,
		Observe:           s.observer(s.policy),
		Now:               time.Now,
		NewID:             rand.Text,
	}
}

// guardian returns the reviewer that the config names, or nil.
func (s *setting) guardian(c *guardian.Conversation) approval.Reviewer {
	settings, _ := s.config.Guardian()
	if settings == nil {
		return nil
	}
	model := sync.OnceValues(settings.New)
	return approval.ReviewerFunc(func(ctx context.Context, r approval.Request) (approval.ReviewDecision, error) {
		g, err := model()
		if err != nil {
			return approval.ReviewDecision{}, err
		}
		return g.In(c).Review(ctx, r)
	})
}
