// Package journal records what sessions decide, and decides it again.
//
// A journal is JSON Lines, and each line is an [Entry]: all that one step of an
// [approval.Session] depended on, and what came of it. A [Recorder] writes the
// entries of one session, with secrets masked and file bodies left out. [Entries]
// reads them. A [Replayer] takes each through a session again, with the recorded
// answers in place of links, reviewers and Go hooks, and reports what differs.
//
// The package reads no clock, environment or file. Package disk keeps a journal
// in a directory, and package replaytest replays one in a Go test.
// docs/replay.md has the format.
package journal
