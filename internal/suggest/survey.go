// Package suggest finds the few rules that would have saved the most prompts.
//
// Each prompt has needs: the commands in it that want an allow, or an exemption.
// Each need gets the widest rule that is safe and covers no denial. Rules are then
// chosen greedily, and what one saves is measured by compiling it and replaying.
package suggest

import (
	"crypto/sha256"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/approval"
	"github.com/wasmapprove/wasmapprove/journal"
	"github.com/wasmapprove/wasmapprove/policy"
)

// maxPrompts bounds the distinct prompts that are kept. One that matters comes
// long before so many others have.
const maxPrompts = 100_000

// A Survey gathers the prompts and the denials of a journal.
type Survey struct {
	policy  *policy.Policy
	session *approval.Session

	total, untried int
	prompts        []*prompt
	byKey          map[key]*prompt

	denied         map[key]bool
	deniedNames    map[string]bool // of hosts and tools
	deniedCommands denials
}

// A prompt stands for all the equal questions in a journal.
type prompt struct {
	record   *approval.Record
	subject  string
	count    int
	approved bool // by a person, at least once
	needs    []need
}

// NewSurvey returns a survey for rules that are to be added to p.
func NewSurvey(p *policy.Policy) *Survey {
	return &Survey{
		policy: p, session: approval.NewSession(approval.Config{Policy: p}),
		byKey: map[key]*prompt{}, denied: map[key]bool{}, deniedNames: map[string]bool{},
	}
}

type key [sha256.Size]byte

// question returns what decides whether e asks, and a key that equal ones share.
func question(e *journal.Entry) (approval.Record, key) {
	q := journal.Entry{Record: approval.Record{Kind: approval.DecisionRecord, Action: e.Action, Context: e.Context, Links: e.Links}}
	q.Action.ID, q.Action.ApprovalID, q.Action.Justification = "", "", ""
	return q.Record, sha256.Sum256(q.AppendJSON(make([]byte, 0, 512)))
}

// AddPrompt counts e if it is a prompt.
func (s *Survey) AddPrompt(e *journal.Entry) {
	if !e.Prompted() {
		return
	}
	if s.total++; e.Kind != approval.DecisionRecord || e.Inexact {
		return
	}
	record, key := question(e)
	p := s.byKey[key]
	if p == nil {
		if len(s.prompts) == maxPrompts {
			s.untried++
			return
		}
		p = &prompt{record: new(record), subject: e.Subject()}
		s.byKey[key], s.prompts = p, append(s.prompts, p)
	}
	p.count++
	p.approved = p.approved || e.Outcome.By == approval.ByUser && e.Outcome.Status == approval.StatusApproved
}

// AddDenial rules out all that would cover e, if e was denied or forbidden.
func (s *Survey) AddDenial(e *journal.Entry) {
	switch o := &e.Outcome; {
	case o.Status == approval.StatusDenied, o.Status == approval.StatusForbidden:
	case o.Status == approval.StatusAborted && o.By != approval.ByPolicy:
	default:
		return
	}
	record, key := question(e)
	if s.denied[key] {
		return
	}
	s.denied[key], s.deniedNames[e.Action.ToolName()], s.deniedNames[abi.CleanHost(e.Action.Host)] = true, true, true
	v := s.session.Replay(&record).Outcome.Verdict
	// Where a rule forbids one command, it says nothing of the others.
	byRule := e.Decision == abi.Forbidden && v.Decision == abi.Forbidden
	for _, part := range v.Parts {
		if r := part.Reading; !byRule || part.Decision == abi.Forbidden {
			s.deniedCommands.add(r.Argv)
			s.deniedCommands.add(r.Words)
		}
	}
}
