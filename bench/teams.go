package main

import (
	"crypto/ed25519"
	"encoding/pem"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"golang.org/x/crypto/ssh"
)

func init() {
	register(section{70, "diff", "diff of two bundles of 10,000 rules, against building the two", diffBundles})
	register(section{71, "signed", "One call of a hook with a signed bundle, against the same bundle unsigned", signedHook})
}

func diffBundles(e *env, t *table) error {
	ours, err := e.wasmapprove()
	if err != nil {
		return err
	}
	run := func(want string, args ...string) sampler {
		return process(want, func() *exec.Cmd { return e.command(ours, args...) })
	}
	old, next := filepath.Join(e.dir, "old.rules"), filepath.Join(e.dir, "new.rules")
	t.row("", "diff", "build", "ratio", "target", "")
	for _, every := range []int{100, 1} {
		rules := makeRules(10_000)
		changed := slices.Clone(rules)
		for i := 0; i < len(changed); i += every {
			changed[i].decision = map[string]string{"allow": "prompt", "prompt": "forbidden", "forbidden": "allow"}[changed[i].decision]
		}
		if err := errors.Join(os.WriteFile(old, source(rules), 0o600), os.WriteFile(next, source(changed), 0o600)); err != nil {
			return err
		}
		ns, err := e.race(
			run("10000 rules", "build", "-o", "old.wasm", old),
			run("10000 rules", "build", "-o", "new.wasm", next),
			run("Stricter", "diff", "old.wasm", "new.wasm"),
		)
		if err != nil {
			return err
		}
		t.within(fmt.Sprint(len(rules)/every, " rules changed"), ns[2], ns[0]+ns[1], 2)
	}
	return nil
}

func signedHook(e *env, t *table) error {
	ours, err := e.wasmapprove()
	if err != nil {
		return err
	}
	many, hooked := filepath.Join(e.dir, "many.rules"), filepath.Join(e.dir, "hooked.rules")
	guest := exec.Command("go", "build", "-buildmode=c-shared", "-o", filepath.Join(e.dir, "tickets.wasm"), "./examples/hooks/tickets")
	guest.Dir, guest.Env, guest.Stderr = "..", append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm"), os.Stderr
	if err := errors.Join(
		os.WriteFile(many, source(makeRules(10_000)), 0o600),
		os.WriteFile(hooked, []byte(`hook(name = "tickets", when = command("deploy"), module = "tickets.wasm")`), 0o600),
		guest.Run(),
	); err != nil {
		return err
	}
	t.row("", "signed", "unsigned", "ratio", "target", "")
	for _, c := range []struct {
		name    string
		sources []string
	}{{"std", []string{"std"}}, {"std and 10,000 rules", []string{"std", many}}, {"std and a Go hook", []string{"std", hooked}}} {
		home, err := os.MkdirTemp(e.dir, "")
		if err != nil {
			return err
		}
		signed, unsigned := filepath.Join(home, "signed"), filepath.Join(home, "unsigned")
		if err := e.installLayers(ours, signed, unsigned, c.sources); err != nil {
			return err
		}
		hook := e.hook("git status && grep -rn TODO src | head", ours, "hook", "claude")
		ns, err := e.race(process(`"allow"`, withConfig(signed, hook)), process(`"allow"`, withConfig(unsigned, hook)))
		if err != nil {
			return err
		}
		t.within(c.name, ns[0], ns[1], 1.15)
	}
	return nil
}

// installLayers makes two config directories with the same bundle, and pulls a
// signed copy into the first.
func (e *env) installLayers(ours, signed, unsigned string, sources []string) error {
	private := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	block, blockErr := ssh.MarshalPrivateKey(private, "")
	public, err := ssh.NewPublicKey(private.Public())
	if err := errors.Join(err, blockErr); err != nil {
		return err
	}
	key, built := filepath.Join(signed, "key"), filepath.Join(unsigned, "wasmapprove", "policy.wasm")
	for path, text := range map[string]string{
		key: string(pem.EncodeToMemory(block)),
		filepath.Join(signed, "wasmapprove", "signers"):       "ci " + string(ssh.MarshalAuthorizedKey(public)),
		filepath.Join(signed, "wasmapprove", "config.toml"):   "std = false\nallowed_signers = \"signers\"\n",
		filepath.Join(unsigned, "wasmapprove", "config.toml"): "std = false\n",
	} {
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			return err
		}
	}
	for _, args := range [][]string{
		append([]string{"build", "-o", built}, sources...),
		append([]string{"build", "-o", "release.wasm"}, sources...),
		{"sign", "--key", key, "release.wasm"},
		{"pull", "--layer", "user", "--from", "release.wasm"},
	} {
		if _, err := process("", withConfig(signed, func() *exec.Cmd { return e.command(ours, args...) }))(); err != nil {
			return err
		}
	}
	return nil
}

func withConfig(dir string, command func() *exec.Cmd) func() *exec.Cmd {
	return func() *exec.Cmd {
		cmd := command()
		cmd.Env = append(cmd.Env, "XDG_CONFIG_HOME="+dir)
		return cmd
	}
}
