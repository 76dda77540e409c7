package guardian

import (
	"fmt"
	"slices"
	"strings"
	"sync"
)

// A Role is who wrote an entry of a transcript.
type Role string

// The roles. Only a User's words count as consent.
const (
	User      Role = "user"
	Assistant Role = "assistant"
	Tool      Role = "tool" // a call or its result
)

// An Entry is one message of a transcript.
type Entry struct {
	Role Role   `json:"role"`
	Text string `json:"text"`
}

// What a conversation keeps. The user's entries and all others each have a
// budget, so that a talkative tool cannot push out what the user said.
const (
	maxMessageBytes = 8_000
	maxToolBytes    = 4_000
	budgetBytes     = 40_000
	budgetEntries   = 40
)

// A Conversation is what a Guardian knows of one session. The zero value is
// empty, and it is safe for concurrent use.
type Conversation struct {
	// Notify is given a line for the user about each review, if it is not nil.
	Notify func(message string)

	mu      sync.Mutex
	added   int
	entries []numbered
}

// A numbered entry lets the model see where others were left out.
type numbered struct {
	Number int `json:"n"`
	Entry
}

// Add appends to the transcript. Long entries lose their middle, and old ones
// are dropped, except for the user's first, which states the task.
func (c *Conversation) Add(entries ...Entry) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, e := range entries {
		if e.Role == Tool {
			e.Text = cut(e.Text, maxToolBytes)
		} else {
			e.Text = cut(e.Text, maxMessageBytes)
		}
		c.added++
		c.entries = append(c.entries, numbered{c.added, e})
		c.trim(e.Role == User)
	}
}

// trim brings the user's entries, or else the others, within their budget.
func (c *Conversation) trim(users bool) {
	first := slices.IndexFunc(c.entries, func(e numbered) bool { return e.Role == User })
	count, size := 0, 0
	for i := len(c.entries) - 1; i >= 0; i-- {
		if e := c.entries[i]; (e.Role == User) == users && i != first {
			if count, size = count+1, size+len(e.Text); count > budgetEntries || size > budgetBytes {
				c.entries = slices.Delete(c.entries, i, i+1)
			}
		}
	}
}

func (c *Conversation) transcript() []numbered {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.entries)
}

func (c *Conversation) notify(message string) {
	if c.Notify != nil {
		c.Notify(message)
	}
}

// cut takes out the middle of a text that is over limit, and says so.
func cut(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	head, tail := text[:limit/2], text[len(text)-limit/2:]
	return strings.ToValidUTF8(fmt.Sprintf("%s[%d bytes cut]%s", head, len(text)-limit, tail), "")
}
