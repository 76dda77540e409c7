package agent

import (
	"bufio"
	"iter"
	"strings"

	"github.com/tidwall/gjson"
)

// UserMessages returns what the person has said in the call's session, as far as
// the client's transcript tells. It leaves out what a client or a model put in
// the user's role, such as the results of tools.
func (c *Call) UserMessages() iter.Seq[string] {
	return func(yield func(string) bool) {
		f, err := openRegular(c.transcript)
		if err != nil {
			return
		}
		defer f.Close()
		for lines := bufio.NewReader(f); err == nil; {
			var line string
			line, err = lines.ReadString('\n') // of any length: what the user said last may follow a huge one
			if text := c.userMessage(gjson.Parse(line)); text != "" && !yield(text) {
				return
			}
		}
	}
}

func (c *Call) userMessage(entry gjson.Result) string {
	switch kind := entry.Get("type").Str; {
	case c.Client == Codex && kind == "event_msg" && entry.Get("payload.type").Str == "user_message":
		return entry.Get("payload.message").Str
	case c.Client == Codex && kind == "event_msg" && entry.Get("payload.item.type").Str == "UserMessage":
		return textOf(entry.Get("payload.item.content"))
	case c.Client == Gemini && kind == "user":
		if typed := entry.Get("displayContent"); typed.Exists() { // without the files that it mentions
			return textOf(typed)
		}
		return textOf(entry.Get("content"))
	case c.Client == Claude && kind == "user" && entry.Get("[isMeta,isSidechain,isCompactSummary].#(==true)").Type != gjson.True:
		return textOf(entry.Get("message.content"))
	}
	return ""
}

// textOf returns the text of a string or a list of parts. What starts with a tag
// is the client's: context, or the output of a command.
func textOf(content gjson.Result) string {
	var texts []string
	for _, part := range content.Array() {
		if part.IsObject() {
			part = part.Get("text")
		}
		if text := strings.TrimSpace(part.Str); text != "" && text[0] != '<' {
			texts = append(texts, text)
		}
	}
	return strings.Join(texts, "\n")
}
