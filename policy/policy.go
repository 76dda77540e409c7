// Package policy asks compiled rules about an action.
//
// Start with [Load] for one bundle or [New] for layers of them, then call
// [Policy.Evaluate]. It splits the action into parts (each command of a script,
// each file of a patch), shows their readings to the module of every layer, and
// merges the answers into a [Verdict]. Package approval turns that into what to
// do, given an approval mode and a sandbox.
//
// A restriction applies to everything that an action may do, and an allow only
// to what it is proven to do. An error is never an allow.
//
// The package reads no clock, environment or file: all that it knows of the
// machine is the [abi.World] that it is handed. A Policy is safe for concurrent
// use.
package policy

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/bundle"
	"github.com/wasmapprove/wasmapprove/internal/shell"
	"github.com/wasmapprove/wasmapprove/runtime"
)

// Options adjust how a policy runs. The zero value suits most programs.
type Options struct {
	// Engine runs the modules. The default is wazero, except under GOOS=js,
	// where there is none.
	Engine runtime.Engine
}

// A Policy is layers of rules, loaded and ready to be asked.
type Policy struct {
	engine  runtime.Engine
	modules []*module
	shared  int // how many of them belong to the Policy that this one extends
}

// Load returns the policy of one bundle. It keeps data, which must not change.
func Load(data []byte) (*Policy, error) {
	b, err := bundle.Open(data)
	if err != nil {
		return nil, err
	}
	return New(Options{}, Layer{Name: b.Name, Bundle: b})
}

// New returns the policy of several layers. If one of them does not load, there
// is no policy.
func New(opts Options, layers ...Layer) (*Policy, error) {
	p := &Policy{engine: opts.Engine}
	if p.engine == nil {
		if p.engine = defaultEngine(); p.engine == nil {
			return nil, errors.New("this platform has no default engine: set Options.Engine")
		}
	}
	// A short process spends much of its time here, so layers load side by side.
	p.modules = make([]*module, len(layers))
	errs := make([]error, len(layers))
	var others sync.WaitGroup
	for i, layer := range layers {
		if loadIt := func() { p.modules[i], errs[i] = load(p.engine, layer) }; i < len(layers)-1 {
			others.Go(loadIt)
		} else {
			loadIt()
		}
	}
	others.Wait()
	if err := cmp.Or(errs...); err != nil {
		p.modules = slices.DeleteFunc(p.modules, func(m *module) bool { return m == nil })
		return nil, errors.Join(err, p.Close())
	}
	return p, nil
}

// With returns a policy with one more layer. It shares the other layers with p,
// which must stay open as long as it is used; closing it leaves p open.
func (p *Policy) With(layer Layer) (*Policy, error) {
	m, err := load(p.engine, layer)
	if err != nil {
		return nil, err
	}
	return &Policy{engine: p.engine, modules: append(slices.Clip(p.modules), m), shared: len(p.modules)}, nil
}

// Close releases the modules.
func (p *Policy) Close() error {
	var errs []error
	for _, m := range p.modules[p.shared:] {
		errs = append(errs, m.close())
	}
	return errors.Join(errs...)
}

// Layers returns the layers, in order.
func (p *Policy) Layers() []Layer {
	layers := make([]Layer, len(p.modules))
	for i, m := range p.modules {
		layers[i] = m.Layer
	}
	return layers
}

// Rules returns the rules of all layers in order, as their modules describe
// them. The alternatives of a pattern are not in the order of the source.
func (p *Policy) Rules() ([]abi.Rule, error) {
	var rules []abi.Rule
	for _, m := range p.modules {
		for handle, n := abi.Handle(0), 0; ; n++ {
			rule, next, err := m.describe(handle)
			if err != nil {
				return nil, err
			}
			if rule == nil {
				break
			}
			if next <= handle || n > 2*abi.MaxRules {
				return nil, m.failed(errors.New("its list of rules does not end"))
			}
			rules, handle = append(rules, *rule), next
		}
	}
	return rules, nil
}

// Evaluate returns what the rules say about an action. A relative path is taken
// from the action's directory, and that from the workspace.
func (p *Policy) Evaluate(a abi.Action, w abi.World) (Verdict, error) {
	j := judges.Get().(*judge)
	defer j.release()
	w = shell.RootedWorld(w)
	script, err := j.read(&a, w)
	if err != nil {
		return Verdict{}, err
	}
	j.start(&a, script, abi.Facts{Tool: a.ToolName(), Home: w.Home, Workspace: w.Workspace, Readings: script.Readings})
	if err := j.ask(p.modules, &a); err != nil {
		return Verdict{}, err
	}
	return j.decide(p.modules), nil
}

// MatchArgv matches one command as Codex does, with no reading of scripts, and
// returns the JSON that `codex execpolicy check` prints. To let a rule for a bare
// name match a path, pass argv[0] as a clean absolute path in program.
//
// The policy must be one bundle that has only Codex's kinds of rule.
func (p *Policy) MatchArgv(argv []string, program string) ([]byte, error) {
	if len(p.modules) != 1 {
		return nil, fmt.Errorf("strict matching needs one bundle, not %d", len(p.modules))
	}
	query := abi.AppendStrings([]byte(`{"argv":`), argv)
	if program != "" {
		query = abi.AppendString(append(query, `,"program":`...), program)
	}
	return p.modules[0].call(nil, append(query, '}'))
}
