// Package approval decides whether an agent's action may go ahead, and asks
// whoever must be asked.
//
// [Require] is the pure part. It adds a [Context] (the mode and the sandbox) to
// what the rules say, and gives a [Requirement]: skip, needs approval, or
// forbidden. [Check] is the same as one line of JSON in and one out.
//
// A [Session] is the whole flow, for one conversation with an agent:
//
//	rules ─▶ requirement ─▶ hooks ─▶ Guardian, or cache then user
//	      ─▶ attempt in the sandbox ─▶ retry approval ─▶ second attempt
//
// Start with [NewSession] and [Session.Begin], then call [Turn.Approve] to get
// an answer, or [Turn.Run] to have the attempts made too.
//
// Three things always hold. Failure is never consent: an error from anywhere
// ends in a refusal, and no zero value approves. Nothing widens silently: an
// approval covers leaving the sandbox only if its [Request] said so. And the
// package reads no clock, file or environment: all that a decision depended on
// is in its [Record], from which [Session.Replay] makes it again.
package approval
