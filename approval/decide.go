package approval

import "github.com/wasmapprove/wasmapprove/policy"

// Decide evaluates the action and returns what it requires. It runs no hook and
// asks nobody. resolve follows symbolic links, and may be nil.
func (c *Check) Decide(p *policy.Policy, resolve func(string) string) (policy.Verdict, Requirement, error) {
	v, err := p.Evaluate(c.Action, c.Context.World(&c.Action, resolve))
	if err != nil {
		return policy.Verdict{}, forbid(err.Error()), err
	}
	return v, Require(&c.Action, &c.Context, &v), nil
}
