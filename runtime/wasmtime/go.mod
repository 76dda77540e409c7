module github.com/wasmapprove/wasmapprove/runtime/wasmtime

go 1.26.0

require (
	github.com/bytecodealliance/wasmtime-go v0.39.0
	github.com/wasmapprove/wasmapprove v0.0.0
)

require (
	github.com/tetratelabs/wazero v1.12.0 // indirect
	github.com/tidwall/gjson v1.21.0 // indirect
	github.com/tidwall/match v1.1.1 // indirect
	github.com/tidwall/pretty v1.3.0 // indirect
	go.starlark.net v0.0.0-20260908191801-89a6a09411d5 // indirect
	golang.org/x/sys v0.50.0 // indirect
	golang.org/x/term v0.48.0 // indirect
	mvdan.cc/sh/v3 v3.14.1 // indirect
)

replace github.com/wasmapprove/wasmapprove => ../..
