package suggest

import (
	"path"
	"strings"

	"github.com/wasmapprove/wasmapprove/abi"
)

// denials is a trie of the commands that were denied, by base name and then by words.
// Its nodes are numbers, and the root is 0.
type denials struct {
	next  map[edge]int
	nodes []denialNode
}

type edge struct {
	from int
	word string
}

type denialNode struct {
	ends    bool // a command has just the words so far
	unknown bool // one goes on with a word that could be any
}

func (d *denials) add(argv []abi.Word) {
	if len(argv) == 0 {
		return
	}
	if d.next == nil {
		d.next, d.nodes = map[edge]int{}, make([]denialNode, 1)
	}
	at := 0
	for i, word := range argv {
		e := edge{at, word.Text}
		if i == 0 {
			e.word = path.Base(e.word)
		} else if word.Glob {
			d.nodes[at].unknown = true
			return
		}
		if at = d.next[e]; at == 0 {
			at, e.word = len(d.nodes), strings.Clone(e.word) // or it would keep its whole line
			d.next[e], d.nodes = at, append(d.nodes, denialNode{})
		}
	}
	d.nodes[at].ends = true
}

// cover reports whether a denied command may be words, or with more, one that starts
// with them.
func (d *denials) cover(words []string, more bool) bool {
	at := d.next[edge{0, path.Base(words[0])}]
	for _, word := range words[1:] {
		if at == 0 || d.nodes[at].unknown {
			return at != 0
		}
		at = d.next[edge{at, word}]
	}
	return at != 0 && (more || d.nodes[at].ends)
}
