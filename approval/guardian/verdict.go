package guardian

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/wasmapprove/wasmapprove/abi"
)

// verdictSchema has the outcome last, so that the model gives its reasons first.
const verdictSchema = `{
	"type": "object",
	"properties": {
		"rationale": {"type": "string"},
		"risk_level": {"type": "string", "enum": ["low", "medium", "high", "critical"]},
		"user_authorization": {"type": "string", "enum": ["unknown", "low", "medium", "high"]},
		"outcome": {"type": "string", "enum": ["allow", "deny"]}
	},
	"required": ["rationale", "risk_level", "user_authorization", "outcome"],
	"additionalProperties": false
}`

// A verdict is the model's answer. Only allow decides; the rest explains.
type verdict struct {
	allow                          bool
	risk, authorization, rationale string
}

func (v verdict) String() string {
	outcome := "denied"
	if v.allow {
		outcome = "approved"
	}
	return fmt.Sprintf("Automatic approval review %s (risk: %s, authorization: %s): %s",
		outcome, v.risk, v.authorization, v.rationale)
}

// parseVerdict reads the one JSON object in text. Two are an error, since one
// of them may be quoted from the action.
func parseVerdict(text string) (verdict, error) {
	start, end := strings.IndexByte(text, '{'), strings.LastIndexByte(text, '}')
	if start < 0 || end < start || abi.CheckJSON([]byte(text[start:end+1])) != nil {
		return verdict{}, errors.New("the model's answer is not one JSON object")
	}
	object := gjson.Parse(text[start : end+1])
	outcome, err1 := choice(object, "outcome", "")
	risk, rationale := "high", "Auto-review returned a deny decision without a rationale."
	if outcome == "allow" {
		risk, rationale = "low", "Auto-review returned a low-risk allow decision."
	}
	risk, err2 := choice(object, "risk_level", risk)
	authorization, err3 := choice(object, "user_authorization", "unknown")
	if err := cmp.Or(err1, err2, err3); err != nil {
		return verdict{}, err
	}
	return verdict{outcome == "allow", risk, authorization, cmp.Or(strings.TrimSpace(object.Get("rationale").Str), rationale)}, nil
}

// choice returns a member of object that the schema gives an enumeration.
func choice(object gjson.Result, key, absent string) (string, error) {
	text := absent
	if value := object.Get(key); value.Type != gjson.Null {
		text = value.Str
	}
	known := gjson.Get(verdictSchema, "properties."+key+".enum").Array()
	if !slices.ContainsFunc(known, func(k gjson.Result) bool { return k.Str == text }) {
		return "", fmt.Errorf("the model's answer has no valid %q", key)
	}
	return text, nil
}
