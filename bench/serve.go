package main

import (
	"encoding/json"
	"fmt"
	"os/exec"
)

func init() {
	register(section{50, "serve", "Agent commands through serve under std, against check --batch", serve})
}

// serve uses the mode "never", so that each command is one line each way in both.
func serve(e *env, t *table) error {
	const lines = 150_000 // so that starting and compiling, on one core, count for little
	commands, err := agentCommands(e)
	if err != nil {
		return err
	}
	ours, err := e.wasmapprove()
	if err != nil {
		return err
	}
	var checks, requests []byte
	for i := range lines {
		a := bashAction(commands[i%len(commands)].Command)
		action, _ := json.Marshal(a)
		checks = append(checks, checkLine(a)...)
		requests = fmt.Appendf(requests, `{"id":%d,"method":"action/approve","params":{"action":%s}}`+"\n", i, action)
	}
	batch := e.fed(checks, ours, "check", "--batch", "--approval-policy", "never")
	onOneCore := func() *exec.Cmd {
		cmd := batch()
		cmd.Env = append(cmd.Env, "GOMAXPROCS=1")
		return cmd
	}
	ns, err := e.race(
		process(fmt.Sprintf(`"id":%d,"result"`, lines-1), e.fed(requests, ours, "serve", "--approval-policy", "never")),
		process(`"requirement"`, batch),
		process(`"requirement"`, onOneCore),
	)
	if err != nil {
		return err
	}
	t.row(fmt.Sprintf("each of %d commands", lines), "", "check --batch", "ratio", "target", "")
	t.within("serve", ns[0]/lines, ns[1]/lines, 2)
	t.faster("check --batch on all cores, against one", ns[1]/lines, ns[2]/lines, 1.7)
	return nil
}
