package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/wasmapprove/wasmapprove/compile"
)

func readDoc(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestReadmeShowsWhatCheckPrints(t *testing.T) {
	const script = "git status && git push origin main"
	rules, _ := filepath.Abs("../../examples/team.rules")
	got := runIn(t, t.TempDir(), "wasmapprove", "check", "--rules", rules, script)
	session := "$ go run ./cmd/wasmapprove check --rules examples/team.rules '" + script + "'\n" + got.stdout + "```"
	if !strings.Contains(readDoc(t, "../../README.md"), session) {
		t.Errorf("the README lacks:\n%s", session)
	}
}

func TestReadmeRulesPassTheirExamples(t *testing.T) {
	_, rest, _ := strings.Cut(readDoc(t, "../../README.md"), "```python\n")
	text, _, _ := strings.Cut(rest, "```")
	result, err := compile.Bundle(compile.Options{Test: true}, compile.Source{Name: "README.md", Text: []byte(text)})
	if err != nil || result.Examples == 0 || len(result.Findings) > 0 {
		t.Errorf("%v, %+v", err, result)
	}
}

func TestLinksLeadToFiles(t *testing.T) {
	pages, _ := filepath.Glob("../../docs/*.md")
	link := regexp.MustCompile(`\]\(([\w./-]+)(#[\w-]+)?\)`)
	for _, page := range append(pages, "../../README.md") {
		for _, match := range link.FindAllStringSubmatch(readDoc(t, page), -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(page), match[1])); err != nil {
				t.Errorf("%s: %v", page, err)
			}
		}
	}
}
