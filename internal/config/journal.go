package config

import (
	"errors"

	"github.com/wasmapprove/wasmapprove/journal/disk"
)

// Journal returns where the journal is, and whether it is written.
func (c *Config) Journal() (dir disk.Dir, on bool) {
	dir = disk.Dir{
		Path:      c.Dirs.State,
		FileBytes: int64(setting(c.Managed.JournalFileMiB, c.User.JournalFileMiB, 0)) << 20,
		Files:     setting(c.Managed.JournalFiles, c.User.JournalFiles, 0),
	}
	return dir, dir.Path != "" && setting(c.Managed.Journal, c.User.Journal, true)
}

func (s *Settings) checkJournal() error {
	const most = 1 << 20
	switch mib, files := s.JournalFileMiB, s.JournalFiles; {
	case mib != nil && (*mib < 1 || *mib > most):
		return errors.New("journal_file_mib must be from 1 to 1048576")
	case files != nil && (*files < 2 || *files > most):
		return errors.New("journal_files must be from 2 to 1048576; to keep none, set journal = false")
	}
	return nil
}
