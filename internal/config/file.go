package config

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	"github.com/wasmapprove/wasmapprove/approval"
	"github.com/wasmapprove/wasmapprove/internal/tomlfile"
	"github.com/wasmapprove/wasmapprove/policy"
)

// A File is what a config.toml says.
type File struct {
	// Rules and Bundles name more than the layer's directory has by default.
	Rules   []string `toml:"rules"`
	Bundles []string `toml:"bundles"`

	Settings

	reviewer *approval.Route
}

// Settings are the keys that a project may not have. Nil means not set.
type Settings struct {
	Std        *bool     `toml:"std"`
	LogOnly    *bool     `toml:"log_only"`
	Unattended *bool     `toml:"unattended"`
	Reviewer   *string   `toml:"reviewer"`
	Guardian   *Guardian `toml:"guardian"`

	Journal        *bool `toml:"journal"`
	JournalFileMiB *int  `toml:"journal_file_mib"`
	JournalFiles   *int  `toml:"journal_files"`

	// These two are about their own layer alone.
	AllowedSigners *string `toml:"allowed_signers"`
	URL            *string `toml:"url"`
}

// maxFileBytes is small because the TOML library is quadratic in a file's keys.
const maxFileBytes = 128 << 10

// readFile reads the config.toml at path. One that is missing says nothing.
func readFile(path string, level policy.Level) (File, error) {
	// To read a pipe or a device might never end.
	if info, err := os.Stat(path); err == nil && (!info.Mode().IsRegular() || info.Size() > maxFileBytes) {
		return File{}, fmt.Errorf("%s: not a regular file of at most %d KiB", path, maxFileBytes>>10)
	}
	var f File
	if err := tomlfile.Read(path, &f, tomlfile.Strict); err != nil && !missing(path, err) {
		return File{}, err
	}
	if err := f.check(level); err != nil {
		return File{}, fmt.Errorf("%s: %w", path, err)
	}
	return f, nil
}

func (f *File) check(level policy.Level) error {
	if level == policy.Project && f.Settings != (Settings{}) {
		key := tomlfile.KeysSet(f.Settings)[0]
		return errors.New("a project cannot set " + key + ": that is for the user's config.toml")
	}
	if err := cmp.Or(f.checkJournal(), f.checkSigned()); err != nil {
		return err
	}
	if f.Guardian != nil {
		if _, err := f.Guardian.New(); err != nil {
			return err
		}
	}
	if f.Reviewer != nil {
		f.reviewer = new(approval.Route)
		return f.reviewer.UnmarshalText([]byte(*f.Reviewer))
	}
	return nil
}
