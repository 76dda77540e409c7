package main

import (
	"os"
	"time"

	"github.com/wasmapprove/wasmapprove/internal/config"
	"github.com/wasmapprove/wasmapprove/internal/sources"
	"github.com/wasmapprove/wasmapprove/internal/term"
	"github.com/wasmapprove/wasmapprove/policy"
)

// staleAfter is how long a layer with a URL may go unchecked before doctor warns.
const staleAfter = 7 * 24 * time.Hour

// printSigned says how old the bundle of a signed layer is, and how its pulls went.
func (d *doctor) printSigned(l *config.Layer) {
	if info, err := os.Stat(l.BundlePath()); err == nil {
		if b, err := (sources.Loader{}).Open(l.BundlePath()); err == nil {
			d.line(term.Plain, "bundle", release(b)+", installed "+timeSince(info.ModTime()))
		}
	}
	status := targetOf(l).Status()
	if !status.Checked.IsZero() {
		d.line(term.Plain, "pulled", "last known to be the newest "+timeSince(status.Checked))
	}
	switch {
	case status.Error != "":
		d.problem("the last pull failed " + timeSince(status.Failed) + ": " + status.Error)
	case l.URL != nil && time.Since(status.Checked) > staleAfter:
		d.warn("nothing has run `wasmapprove pull` in the last week")
	}
	if set, err := sources.Read(l.Ignored...); err == nil {
		for _, path := range set.Paths() {
			d.warn(path + " is not loaded, since the layer names signers")
		}
	}
	if l.Level == policy.Managed && config.UserWritable(*l.AllowedSigners) {
		d.warn(*l.AllowedSigners + " can be changed without being an administrator")
	}
}

func timeSince(t time.Time) string {
	switch age := time.Since(t); {
	case age < time.Minute:
		return "just now"
	case age < 2*time.Hour:
		return count(int(age.Minutes()), "minute") + " ago"
	case age < 48*time.Hour:
		return count(int(age.Hours()), "hour") + " ago"
	default:
		return count(int(age.Hours()/24), "day") + " ago"
	}
}
