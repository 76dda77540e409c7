// Package abi is the contract between a host and a module: the names a module
// exports, the JSON that crosses into and out of it, and the limits on both.
//
// Rule modules and hook modules share one calling convention. The host asks
// the module for room with [ExportAlloc], writes UTF-8 JSON there, and calls
// [ExportEvaluate], which returns the place of its JSON answer as ptr<<32|len.
//
// A rule module is given [Facts] and answers with [Hit] values. A hook module
// is given a hook's input and answers with its decision. docs/abi.md has the
// wire formats.
package abi

// Version is that of this contract, as [ExportVersion] states it.
const Version = 1

// What every module exports.
const (
	ExportMemory   = "memory"
	ExportAlloc    = "alloc"    // (len i32) -> ptr i32
	ExportEvaluate = "evaluate" // (ptr, len i32) -> i64

	// VersionPrefix starts the name of the empty function by which a module
	// states its version of this contract.
	VersionPrefix = "wasmapprove_abi_"
	ExportVersion = VersionPrefix + "1"
)

// Limits. Past one of them, the answer is a refusal that names it.
const (
	MaxScriptBytes = 1 << 20
	MaxActionBytes = 16 << 20
	MaxShellDepth  = 100
	MaxJSONDepth   = 200
	MaxSourceBytes = 32 << 20
	MaxRules       = 200_000
	MaxBundleBytes = 64 << 20
	MaxHookMemory  = 64 << 20

	// MaxRuleMemory has room for the largest bundle, the largest action, and
	// the index that a rule module builds of that action's JSON.
	MaxRuleMemory = 384 << 20

	// MaxRuleFuel is a few seconds' worth, for all layers to spend on one action.
	MaxRuleFuel = 750_000_000
)
