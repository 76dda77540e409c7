package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/wasmapprove/wasmapprove/approval"
	"github.com/wasmapprove/wasmapprove/internal/config"
	"github.com/wasmapprove/wasmapprove/journal"
	"github.com/wasmapprove/wasmapprove/journal/disk"
	"github.com/wasmapprove/wasmapprove/policy"
)

// A recorder journals one session on disk.
type recorder struct {
	*journal.Recorder
	writer io.Closer
}

// newRecorder returns nil if the config turns the journal off.
func (s *setting) newRecorder(p *policy.Policy) *recorder {
	dir, on := s.config.Journal()
	if !on {
		return nil
	}
	options := s.journal
	options.Warn = func(err error) { say("warning: " + err.Error()) }
	files := dir.Writer(p)
	var w io.Writer = files
	if s.backlog != nil {
		w = s.backlog.hold(w, func(err error) { options.Warn(fmt.Errorf("journal: %w", err)) })
	}
	return &recorder{journal.NewRecorder(w, p, options), files}
}

// observer returns what journals one session under p, or nil.
func (s *setting) observer(p *policy.Policy) func(approval.Record) {
	r := s.newRecorder(p)
	if r == nil {
		return nil
	}
	if s.recorders = append(s.recorders, r); s.backlog != nil {
		return s.backlog.delay(r.Observe)
	}
	return r.Observe
}

// close follows the closing of the setting's sessions.
func (s *setting) close() error {
	s.closeJournals()
	return s.policy.Close()
}

func (s *setting) closeJournals() {
	for _, r := range s.recorders {
		end := func() { _ = r.Close() } // a failed write has had its warning
		if s.backlog != nil {
			s.backlog.drain(end)
		} else {
			end()
		}
		_ = r.writer.Close()
	}
}

// recordRefusal journals a call that no session saw. A config that cannot be read
// may be one that turns the journal off.
func recordRefusal(source, session string, cause error) {
	if c, err := config.Read(systemDirs(), ""); err == nil {
		s := setting{config: c, journal: journal.Options{Source: source}}
		if r := s.newRecorder(nil); r != nil {
			r.Refuse(time.Now(), session, cause)
		}
	}
}

// A journalFiles is the journal that a command reads, open.
type journalFiles struct {
	inputs []journal.Input
	size   int64 // of the regular files
	files  []*os.File
}

// openJournal opens files, directories of them and "-", or else this user's own.
func openJournal(cmd *cobra.Command, names []string) (*journalFiles, error) {
	longRun()
	j := new(journalFiles)
	if len(names) == 0 {
		dir := systemDirs().State
		if names, _ = (disk.Dir{Path: dir}).Paths(); len(names) == 0 {
			return nil, fmt.Errorf("there is no journal in %s yet: hook, run and serve write it", dir)
		}
	}
	for _, name := range names {
		if err := j.add(name, cmd.InOrStdin()); err != nil {
			j.close()
			return nil, err
		}
	}
	return j, nil
}

func (j *journalFiles) add(name string, stdin io.Reader) error {
	if name == "-" {
		j.inputs = append(j.inputs, journal.Input{Name: "stdin", Reader: stdin})
		return nil
	}
	f, err := os.Open(name)
	if err != nil {
		return err
	}
	j.files = append(j.files, f)
	info, err := f.Stat()
	if err != nil {
		return err
	}
	if !info.IsDir() {
		j.inputs, j.size = append(j.inputs, journal.Input{Name: name, Reader: f}), j.size+info.Size()
		return nil
	}
	paths, err := disk.Dir{Path: name}.Paths()
	if len(paths) == 0 && err == nil {
		err = fmt.Errorf("%s has no journal.jsonl", name)
	}
	for _, path := range paths {
		err = errors.Join(err, j.add(path, nil))
	}
	return err
}

func (j *journalFiles) close() {
	for _, f := range j.files {
		_ = f.Close() // it was only read
	}
}

// each visits the entries of steps. It warns of lines that are no entry, and fails
// at the end if one of them is not merely torn.
func (j *journalFiles) each(visit func(*journal.Entry)) error {
	const maxWarnings = 5
	var skipped, malformed int
	for e, err := range journal.Entries(j.inputs...) {
		if _, ok := errors.AsType[*journal.LineError](err); !ok && err != nil {
			return err
		}
		if err == nil {
			if e.Kind != journal.StreamEnded {
				visit(e)
			}
			continue
		}
		if skipped++; skipped <= maxWarnings {
			say("skipped " + err.Error())
		}
		if !errors.Is(err, journal.ErrTorn) {
			malformed++
		}
	}
	if malformed > 0 {
		return errMalformed(malformed)
	}
	return nil
}

// An errMalformed counts the lines that are no entry, and were not torn from one.
type errMalformed int

func (n errMalformed) Error() string { return "the journal has " + count(int(n), "malformed line") }

func entries(n int) string {
	if n == 1 {
		return "1 entry"
	}
	return fmt.Sprint(n, " entries")
}
