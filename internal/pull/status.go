package pull

import (
	"encoding/json"
	"os"
	"time"

	"github.com/wasmapprove/wasmapprove/internal/atomicfile"
)

const statusName = "pull.json"

// A Status is how the pulls of a layer went.
type Status struct {
	// Checked is when a pull last succeeded, and Release what was in force then.
	Checked time.Time `json:"checked,omitzero"`
	Release Release   `json:"release,omitzero"`
	Tag     Tag       `json:"tag,omitzero"`

	// Failed and Error are set if the last pull failed.
	Failed time.Time `json:"failed,omitzero"`
	Error  string    `json:"error,omitempty"`
}

// Status returns the record beside the bundle, or none if it cannot be read.
func (t Target) Status() Status {
	var s Status
	if data, err := os.ReadFile(t.beside(statusName)); err != nil || json.Unmarshal(data, &s) != nil {
		return Status{}
	}
	return s
}

func (t Target) record(s Status) error {
	data, err := json.MarshalIndent(s, "", "  ")
	if err != nil {
		return err
	}
	return atomicfile.Write(t.beside(statusName), append(data, '\n'), 0o644)
}
