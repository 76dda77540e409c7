package tomlfile

import (
	"strings"
	"testing"
)

func TestDecodeNamesTheCause(t *testing.T) {
	type config struct {
		LogOnly *bool    `toml:"log_only"`
		Seconds uint32   `toml:"wait"`
		Rules   []string `toml:"rules"`
		Table   *struct {
			Model string `toml:"model"`
		} `toml:"guardian"`
	}
	for text, want := range map[string]string{
		"\nlogonly = true":            "x:2:1: unknown key \"logonly\"\n  hint: did you mean log_only?",
		"[guardian]\nmoel = ''":       "did you mean guardian.model?",
		"[guardiax]":                  "did you mean guardian?",
		"[guardian]\nlog_only = true": "did you mean log_only? A key belongs to the last [table]",
		"colour = 1":                  "the keys are log_only, wait, rules, guardian, guardian.model",
		"log_only = 'yes'":            "x:1:12: log_only must be true or false",
		"rules = 'a'":                 "rules must be a list of strings",
		"rules.a = 1":                 "rules must be a list of strings",
		"wait = -1":                   "wait must be a whole number, not negative",
		"wait = 9999999999":           "wait must be a whole number",
		"\nwait\u00a0= 1":             "x:2:5: unexpected character U+00A0",
		"wait = “1”":                  "unexpected character U+201C",
		`rules = ["C:\Users"]`:        "'single quotes'",
		"WAIT = 1":                    `unknown key "WAIT"`,
		"[guardian]\nModel = ''":      "did you mean guardian.model?",
		"rules = [\n":                 "x:",
		"\xff\xfer\x00":               "not UTF-8",
	} {
		if err := Decode("x", []byte(text), new(config), Strict); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
	var c config
	if err := Decode("x", []byte("\ufeff\r\nrules = ['é a']\r\n\r\nlog_only = true"), &c, Strict); err != nil || !*c.LogOnly || c.Rules[0] != "é a" {
		t.Errorf("got %+v, %v", c, err)
	}
}

func TestRenameAndRemoveKeepTheRest(t *testing.T) {
	d, err := Edit("x", []byte("a = '''\n[t.one]\n'''\n\n[t.one]\nx = [\n 1,\n] # mine\n\n# About two.\n[ t . 'two' ] # two\ny = 2\n"))
	if err == nil {
		err = d.RemoveTable([]string{"t", "one"})
	}
	if err == nil {
		err = d.RenameTable([]string{"t", "two"}, "one")
	}
	if want := "a = '''\n[t.one]\n'''\n\n# About two.\n[ t . \"one\" ] # two\ny = 2\n"; err != nil || string(d.Bytes()) != want {
		t.Errorf("got %q, %v; want %q", d.Bytes(), err, want)
	}
}

func TestSetTableRefusesAListOfTables(t *testing.T) {
	d, _ := Edit("x", []byte("[[hooks]]\na = 1"))
	if err := d.SetTable([]string{"hooks", "state", "k"}, "hash", "1"); err == nil || err.Error() != "x: hooks is a list, not a table" {
		t.Errorf("got %q, %v", d.Bytes(), err)
	}
}

func FuzzEdit(f *testing.F) {
	for _, text := range []string{"", "\n", "\ufeff", "a = 1", "\ufeffa = 1\r\n\r\n", "[hooks.state]\n# end", "hooks = {}\n", "[[hooks.x]]\na.b = 'c'\n\n\n"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		d, err := Edit("x", []byte(text))
		one, two := []string{"hooks", "state", `/a "b":0`}, []string{"hooks", "state", "/é:1"}
		if err != nil || d.SetTable(one, "hash", "1") != nil {
			return
		}
		if err := d.SetTable(two, "hash", "2"); err != nil || d.Get(append(one, "hash")...) != "1" {
			t.Fatalf("SetTable gave %q, %v", d.Bytes(), err)
		}
		moved := []string{"hooks", "state", "/é:2"}
		if d.RenameTable(two, moved[2]) != nil || d.Get(append(moved, "hash")...) != "2" || d.Get(two...) != nil {
			t.Fatalf("RenameTable gave %q", d.Bytes())
		}
		if d.RemoveTable(one) != nil || d.RemoveTable(moved) != nil || string(d.Bytes()) != text {
			t.Fatalf("RemoveTable gave %q", d.Bytes())
		}
	})
}
