package appserver

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/tidwall/gjson"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/approval"
)

// The two decisions of v2 that carry an amendment, and the keys of those.
const (
	withPrefix, prefixKey   = "acceptWithExecpolicyAmendment", "execpolicy_amendment"
	withNetwork, networkKey = "applyNetworkPolicyAmendment", "network_policy_amendment"
)

// plainDecisions are the others.
var plainDecisions = [...]struct {
	name string
	kind approval.DecisionKind
}{
	{"accept", approval.Approved},
	{"acceptForSession", approval.ApprovedForSession},
	{"decline", approval.Denied},
	{"cancel", approval.Abort},
}

// v2Decision returns d as v2 has it. What v2 cannot say declines.
func v2Decision(d approval.ReviewDecision) any {
	switch d.Kind {
	case approval.ApprovedWithPrefix:
		return object{withPrefix: object{prefixKey: d.Prefix}}
	case approval.AmendedNetwork:
		return object{withNetwork: object{networkKey: d.Network}}
	}
	for _, plain := range plainDecisions {
		if plain.kind == d.Kind {
			return plain.name
		}
	}
	return "decline"
}

func readPlainDecision(answer gjson.Result) (approval.ReviewDecision, error) {
	decision := answer.Get("decision")
	for _, plain := range plainDecisions {
		if plain.name == decision.Str {
			return approval.ReviewDecision{Kind: plain.kind}, nil
		}
	}
	return approval.ReviewDecision{}, fmt.Errorf("no valid decision in %.200s", answer.Raw)
}

// readCommandDecision leaves it to the session to check an amendment against
// the request.
func readCommandDecision(answer gjson.Result) (d approval.ReviewDecision, err error) {
	decision := answer.Get("decision")
	prefix, network := decision.Get(withPrefix+"."+prefixKey), decision.Get(withNetwork+"."+networkKey)
	switch one := decision.IsObject() && len(decision.Map()) == 1; {
	case one && prefix.IsArray():
		d.Kind, err = approval.ApprovedWithPrefix, json.Unmarshal([]byte(prefix.Raw), &d.Prefix)
	case one && network.IsObject():
		d.Kind, err = approval.AmendedNetwork, readParams(network, param{"host", &d.Network.Host}, param{"action", (*string)(&d.Network.Action)})
	default:
		return readPlainDecision(answer)
	}
	if err != nil {
		return approval.ReviewDecision{}, fmt.Errorf("amendment: %w", err)
	}
	return d, nil
}

func readToolDecision(answer gjson.Result) (approval.ReviewDecision, error) {
	response, err := readElicited(answer)
	var d approval.ReviewDecision
	switch persist := gjson.GetBytes(response.Meta, "persist").Str; {
	case response.Action == approval.Cancel:
		d.Kind = approval.Abort
	case response.Action != approval.Accept:
	case persist == "session":
		d.Kind = approval.ApprovedForSession
	case persist == "always":
		d.Kind = approval.ApprovedToolAlways
	default:
		d.Kind = approval.Approved
	}
	return d, err
}

// A grant is the answer to a request for permissions.
type grant struct {
	Permissions *struct {
		Network    *abi.NetworkPermissions
		FileSystem struct {
			abi.FilePermissions
			Entries []struct {
				Access string
				Path   struct{ Type, Path string }
			}
		}
	}
	Scope            approval.Scope
	StrictAutoReview bool
}

// readGrant reads any grant as an approval. The session makes a denial of an empty
// one, which v2 has no other word for.
func readGrant(answer gjson.Result) (approval.ReviewDecision, error) {
	var g grant
	if err := json.Unmarshal([]byte(answer.Raw), &g); err != nil || g.Permissions == nil {
		return approval.ReviewDecision{}, fmt.Errorf("no valid grant in %.200s", answer.Raw)
	}
	network, files := g.Permissions.Network, g.Permissions.FileSystem.FilePermissions
	for _, entry := range g.Permissions.FileSystem.Entries {
		switch {
		case entry.Access != "read" && entry.Access != "write":
			return approval.ReviewDecision{}, errors.New("a grant cannot have exceptions") // to drop one would grant more
		case entry.Path.Type != "path": // no request has such an entry
		case entry.Access == "read":
			files.Read = append(files.Read, entry.Path.Path)
		default:
			files.Write = append(files.Write, entry.Path.Path)
		}
	}
	return approval.ReviewDecision{Kind: approval.Approved, Grant: &approval.Grant{
		Permissions: abi.Permissions{Network: network, FileSystem: &files}, Scope: g.Scope, Strict: g.StrictAutoReview,
	}}, nil
}
