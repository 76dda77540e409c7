package policy

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/wasmapprove/wasmapprove/abi"
)

// maxHits bounds the memory for an action whose many parts each meet many rules.
const maxHits = 2_000_000

// ask shows the facts to every module, and sorts their hits. A large action is
// shown a batch of readings at a time, so that a module's memory stays small.
func (j *judge) ask(modules []*module, a *abi.Action) (err error) {
	var traits abi.Traits
	for _, m := range modules {
		traits.ReadsFields = traits.ReadsFields || m.Bundle.Traits.ReadsFields
		traits.NamesScripts = traits.NamesScripts || m.Bundle.Traits.NamesScripts
	}
	facts := j.Facts
	if traits.ReadsFields {
		if facts.Action, err = marshal(*a); err != nil {
			return err
		}
	}
	j.fuel = abi.MaxRuleFuel
	size := max(1024, len(facts.Action)/8) // every batch has the action
	for end := len(j.Facts.Readings); end > 0; {
		start := batchStart(j.Facts.Readings[:end], size)
		facts.Readings = j.Facts.Readings[start:end]
		j.writeQuery(&facts, start, traits.NamesScripts)
		for order, m := range modules {
			if err := j.collect(m, order, start, end); err != nil {
				return err
			}
		}
		end = start
	}
	j.sortHits()
	return nil
}

// batchStart returns where the last batch of readings starts. A command stays
// with those that are piped into it.
func batchStart(readings []abi.Reading, size int) int {
	start := max(len(readings)-size, 0)
	for i := len(readings) - 1; start > 0 && i >= start; i-- {
		if piped := readings[i].Piped; piped[0] < piped[1] {
			start = min(start, piped[0])
		}
	}
	return start
}

// writeQuery encodes the readings from start on. Of the shell that carries a script
// the modules see at most the words; see [judge.concerns]. Readings are large, so
// it changes them where they are, and then back.
func (j *judge) writeQuery(facts *abi.Facts, start int, namesScripts bool) {
	batch := facts.Readings
	j.hidden = j.hidden[:0]
	for i := 0; j.carrier != nil && i < len(batch) && j.partOf[start+i] == 0; i++ {
		j.hidden = append(j.hidden, batch[i])
		if batch[i] = (abi.Reading{}); namesScripts {
			batch[i].Argv, batch[i].Program = j.hidden[i].Argv, j.hidden[i].Program
		}
	}
	renumber(batch, -start)
	j.query = facts.AppendJSON(j.query[:0])
	renumber(batch, start)
	copy(batch, j.hidden)
}

// renumber moves the ranges by which readings refer to each other.
func renumber(readings []abi.Reading, by int) {
	for i := 0; by != 0 && i < len(readings); i++ {
		if p := &readings[i].Piped; p[0] < p[1] {
			p[0], p[1] = p[0]+by, p[1]+by
		}
	}
}

// collect adds a module's hits for the query, which has a range of the readings.
func (j *judge) collect(m *module, order, start, end int) (err error) {
	if j.answer, err = m.callWithin(j.answer, j.query, &j.fuel); err != nil {
		return err
	}
	for h, err := range hits(j.answer, end-start) {
		if err != nil {
			return m.failed(err)
		}
		if len(j.hits) == maxHits {
			return fmt.Errorf("the action is past a limit: rules match its parts more than %d times", maxHits)
		}
		rule, err := m.rule(h.Rule)
		if err != nil {
			return err
		}
		h.Reading += start
		j.hits = append(j.hits, hit{h, rule, &m.Layer, j.partOf[h.Reading], order})
	}
	return nil
}

// sortHits gives each part its hits, by layer and rule, the truest first.
func (j *judge) sortHits() {
	slices.SortFunc(j.hits, func(a, b hit) int {
		if a.part != b.part {
			return a.part - b.part
		}
		return cmp.Or(a.order-b.order, cmp.Compare(a.Rule, b.Rule), int(b.Truth)-int(a.Truth), a.Reading-b.Reading)
	})
	for i, h := range j.hits {
		s := &j.states[h.part]
		s.hits = j.hits[i-len(s.hits) : i+1]
		if h.rule.Kind == abi.Exemption && h.Truth == abi.Yes {
			s.exemptions = append(s.exemptions, h)
		}
	}
}

// marshal returns the JSON of an action, for conditions on its fields.
func marshal(a abi.Action) ([]byte, error) {
	var data bytes.Buffer
	encoder := json.NewEncoder(&data)
	encoder.SetEscapeHTML(false) // which could take a legal action past the limit
	err := encoder.Encode(a)
	if err == nil {
		err = abi.CheckJSON(data.Bytes())
	}
	if err != nil {
		return nil, fmt.Errorf("action: %w", err)
	}
	return data.Bytes(), nil
}
