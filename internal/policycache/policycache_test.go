package policycache_test

import (
	"testing"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/internal/policycache"
	"github.com/wasmapprove/wasmapprove/internal/policytest"
	"github.com/wasmapprove/wasmapprove/policy"
)

func TestLayersAreSharedAndSwept(t *testing.T) {
	const policies = 200
	var c policycache.Cache[int]
	defer c.Close()
	layer, opened, closed := policytest.Layer(t, policy.User, `prefix_rule(["ls"])`), 0, 0
	get := func(last int) *policycache.Entry[int] {
		e, err := c.Get([]int{0, last}, func(int) (policy.Layer, error) { opened++; return layer, nil })
		if err != nil {
			t.Fatal(err)
		}
		return e
	}
	held := get(0)
	held.Hold()
	for i := range policies {
		get(i)
		for _, p := range c.Sweep() {
			closed++
			p.Close()
		}
	}
	if get(0) != held || opened != 1+policies || closed < policies/2 {
		t.Errorf("%d layers were opened and %d closed", opened, closed)
	}
	if v, err := held.Policy.Evaluate(abi.Action{Kind: abi.ExecCommand, Command: []string{"ls"}}, abi.World{}); err != nil || v.Decision != abi.Allow {
		t.Errorf("the policy that is held says %v, %v", v.Decision, err)
	}
}
