package wazero

import (
	"context"
	"errors"
	goruntime "runtime"
	"strconv"
	"strings"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"

	"github.com/wasmapprove/wasmapprove/runtime"
)

// A code has a wazero runtime to itself, so that engines need no closing.
type code struct {
	runtime wazero.Runtime
	module  wazero.CompiledModule
	cache   wazero.CompilationCache // or nil
}

func interpret(p *runtime.Program) (runtime.Code, error) {
	return newCode(context.Background(), p, wazero.NewRuntimeConfigInterpreter(), nil)
}

// compile makes native code of p where it can. It takes over cache, which may
// be nil.
func compile(p *runtime.Program, cache wazero.CompilationCache) (runtime.Code, error) {
	if p.Tangle > maxTangle {
		return interpret(p)
	}
	ctx := context.Background()
	if p.Hook { // megabytes of code, as a rule
		ctx = experimental.WithCompilationWorkers(ctx, goruntime.GOMAXPROCS(0))
	}
	return newCode(ctx, p, wazero.NewRuntimeConfig().WithCompilationCache(cache), cache)
}

func newCode(ctx context.Context, p *runtime.Program, config wazero.RuntimeConfig, cache wazero.CompilationCache) (_ runtime.Code, err error) {
	c := &code{runtime: wazero.NewRuntimeWithConfig(ctx, config), cache: cache}
	if c.module, err = c.runtime.CompileModule(ctx, p.Binary); err == nil && len(p.Imports) > 0 {
		err = c.link(ctx, p.Imports)
	}
	if err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// hostKey finds the runtime.Host of an instance in the context of its calls.
type hostKey struct{}

func (c *code) link(ctx context.Context, imports []runtime.Signature) error {
	host := c.runtime.NewHostModuleBuilder(runtime.HostModule)
	for i, s := range imports {
		var params, results []api.ValueType
		for _, t := range s.Params {
			params = append(params, api.ValueType(t))
		}
		if s.Result != 0 {
			results = append(results, api.ValueTypeI32)
		}
		serve := func(ctx context.Context, stack []uint64) {
			result, err := ctx.Value(hostKey{}).(runtime.Host)(i, stack[:len(params)])
			if err != nil {
				panic(err) // wazero's way to trap
			}
			if results != nil {
				stack[0] = uint64(result)
			}
		}
		host.NewFunctionBuilder().WithGoFunction(api.GoFunc(serve), params, results).Export(strconv.Itoa(i))
	}
	_, err := host.Instantiate(ctx)
	return err
}

func (c *code) Instantiate(host runtime.Host) (runtime.Instance, error) {
	in := &instance{ctx: &hostContext{context.Background(), host}}
	ctx := experimental.WithMemoryAllocator(in.ctx, &in.memory)
	// Nothing reads the source of randomness, and wazero's own is slow to seed.
	config := wazero.NewModuleConfig().WithName("").WithStartFunctions().WithRandSource(strings.NewReader(""))
	module, err := c.runtime.InstantiateModule(ctx, c.module, config)
	if err != nil {
		return nil, err
	}
	in.module = module
	return in, nil
}

func (c *code) Close() error {
	err := c.runtime.Close(context.Background())
	if c.cache != nil {
		err = errors.Join(err, c.cache.Close(context.Background()))
	}
	return err
}

// A hostContext is context.WithValue, but quicker to miss: wazero looks for a
// value of its own on every call.
type hostContext struct {
	context.Context
	host runtime.Host
}

func (c *hostContext) Value(key any) any {
	if _, ok := key.(hostKey); ok {
		return c.host
	}
	return nil
}

type instance struct {
	memory
	ctx     context.Context
	module  api.Module
	entries [runtime.Entries]api.Function // each is found on first use
	stack   [2]uint64
}

func (in *instance) Call(e runtime.Entry, a, b uint64) (uint64, error) {
	if in.entries[e] == nil {
		in.entries[e] = in.module.ExportedFunction(e.String())
	}
	in.stack = [2]uint64{a, b}
	if err := in.entries[e].CallWithStack(in.ctx, in.stack[:]); err != nil {
		line, _, _ := strings.Cut(err.Error(), "\n")
		return 0, errors.New(strings.TrimPrefix(line, "wasm error: "))
	}
	return in.stack[0], nil
}

func (in *instance) Close() error { return in.module.Close(in.ctx) }
