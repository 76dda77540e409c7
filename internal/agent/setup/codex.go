package setup

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"sync"
	"time"

	"github.com/tidwall/gjson"
)

const codexTimeout = 20 * time.Second

// A codexView is what Codex itself says of its hooks, asked at most once.
type codexView struct {
	*Machine
	list func() (gjson.Result, error)
}

func (m *Machine) newCodexView(ctx context.Context) *codexView {
	return &codexView{m, sync.OnceValues(func() (gjson.Result, error) { return listHooks(ctx, cmp.Or(m.Workspace, m.Home)) })}
}

// problems returns why Codex would not run h. If it cannot be asked, we go by
// its settings.
func (v *codexView) problems(p Place, h *handler) []string {
	list, err := v.list()
	if err != nil {
		return v.untrusted(p, h)
	}
	for _, hook := range list.Get("hooks").Array() {
		switch status := hook.Get("trustStatus").Str; {
		case hook.Get("key").Str != trustKey(p, h)[2]:
		case hook.Get("enabled").Type == gjson.False:
			return []string{"it is turned off in Codex: run `wasmapprove install codex`"}
		case status == "trusted" || status == "managed":
			return nil
		default:
			return []string{trustAdvice}
		}
	}
	problems := []string{"Codex does not list it among its hooks"}
	for _, warning := range list.Get("[warnings,errors.#.message].@flatten").Array() {
		problems = append(problems, "Codex says: "+warning.Str)
	}
	return problems
}

func listHooks(ctx context.Context, dir string) (gjson.Result, error) {
	ctx, cancel := context.WithTimeout(ctx, codexTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, "codex", "app-server")
	cmd.WaitDelay = time.Second
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
		return gjson.Result{}, err
	}
	defer cmd.Wait() //nolint:errcheck // all that matters is its answer
	defer in.Close()
	defer context.AfterFunc(ctx, func() { out.Close() })()
	fmt.Fprintf(in, `{"id":1,"method":"initialize","params":{"clientInfo":{"name":%q,"version":"1"},"capabilities":{"experimentalApi":true}}}
{"method":"initialized"}
{"id":2,"method":"hooks/list","params":{"cwds":[%s]}}
`, programName, marshal(dir))
	lines := bufio.NewScanner(out)
	for lines.Buffer(nil, 16<<20); lines.Scan(); {
		if message := gjson.Parse(lines.Text()); message.Get("id").Int() == 2 {
			if list := message.Get("result.data.0"); list.Exists() {
				return list, nil
			}
			break
		}
	}
	return gjson.Result{}, errors.New("codex did not list its hooks")
}
