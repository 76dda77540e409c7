// Package filestore keeps a session's amendments in rules files.
//
// Any number of processes may save to one directory at once, Codex among them.
// A rule is either in its file whole or not at all, even if a writer is killed.
package filestore

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"unicode/utf8"

	"github.com/rogpeppe/go-internal/lockedfile"

	"github.com/wasmapprove/wasmapprove/approval"
)

// A Dir is a directory of rules files, and an [approval.Store].
//
// Prefixes and hosts go to default.rules, in Codex's format. MCP tools go to
// tools.rules, since Codex has no rule for them.
type Dir string

// Save appends a to its file, unless that has the very line already. It creates
// the directory and the file if need be.
func (d Dir) Save(a approval.Amendment) error {
	line, err := a.Source()
	if err != nil {
		return err
	}
	name := "default.rules"
	if a.Tool != "" {
		name = "tools.rules"
	}
	if d == "" {
		return errors.New("no directory for amendments")
	}
	if err := os.MkdirAll(string(d), 0o700); err != nil {
		return err
	}
	f, err := lockedfile.OpenFile(filepath.Join(string(d), name), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(appendLine(f, []byte(line)), f.Close())
}

// A file is what appendLine needs of an open, locked file.
type file interface {
	io.Reader
	io.WriterAt
	Truncate(size int64) error
	Sync() error
}

// appendLine writes line at the end of f. It goes in as a comment, with # for its
// first byte, and writing that one byte then makes it a rule.
func appendLine(f file, line []byte) error {
	text, err := io.ReadAll(f)
	if err != nil {
		return err
	}
	if hasLine(text, line) || hasLine(text, inASCII(line)) {
		return nil
	}
	if kept := dropUnfinished(text); len(kept) < len(text) {
		if err := f.Truncate(int64(len(kept))); err != nil {
			return err
		}
		text = kept
	}
	end, gap := int64(len(text)), ""
	if end > 0 && text[end-1] != '\n' {
		gap = "\n"
	}
	start := end + int64(len(gap))
	if straddles(line, start) {
		line = inASCII(line)
	}
	if err = write(f, fmt.Appendf(nil, "%s#%s\n", gap, line[1:]), end); err == nil {
		err = write(f, line[:1], start)
	}
	if err != nil {
		return errors.Join(err, f.Truncate(end))
	}
	return nil
}

// blockSize divides every offset at which a write can be cut short: a kill stops
// one between two pages of the file, and a full disk between two blocks.
const blockSize = 512

// straddles reports whether line, written at start, has a character that lies in
// two blocks. Half of one, even in a comment, would make the whole file unreadable.
func straddles(line []byte, start int64) bool {
	for i := blockSize - int(start%blockSize); i < len(line); i += blockSize {
		if !utf8.RuneStart(line[i]) {
			return true
		}
	}
	return false
}

// inASCII returns the same rule with escapes in its strings.
func inASCII(line []byte) (ascii []byte) {
	for _, r := range string(line) {
		switch {
		case r < utf8.RuneSelf:
			ascii = append(ascii, byte(r))
		case r <= 0xffff:
			ascii = fmt.Appendf(ascii, `\u%04x`, r)
		default:
			ascii = fmt.Appendf(ascii, `\U%08x`, r)
		}
	}
	return ascii
}

func write(f file, data []byte, at int64) error {
	if _, err := f.WriteAt(data, at); err != nil {
		return err
	}
	return f.Sync()
}

func hasLine(text, line []byte) bool {
	for have := range bytes.Lines(bytes.TrimPrefix(text, []byte("\ufeff"))) {
		if bytes.Equal(bytes.TrimRight(have, "\r\n"), line) {
			return true
		}
	}
	return false
}

// dropUnfinished returns text without the comment that a killed writer left.
func dropUnfinished(text []byte) []byte {
	start := bytes.LastIndexByte(bytes.TrimSuffix(text, []byte("\n")), '\n') + 1
	for _, call := range []string{"prefix_rule(", "network_rule(", "rule("} {
		if bytes.HasPrefix(text[start:], []byte("#"+call[1:])) {
			return text[:start]
		}
	}
	return text
}
