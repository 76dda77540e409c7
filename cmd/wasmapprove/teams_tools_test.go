//go:build tools

package main

import (
	"bytes"
	"encoding/pem"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestTools needs Linux, ssh-keygen, ssh-agent, ssh-add, oras and docker-registry.
// In its scripts, $STATIC is an HTTPS host for $WORK/www, and $REGISTRY is a free
// address on loopback.
func TestTools(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/tools",
		RequireExplicitExec: true,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits, "keygen": keygen, "await": await, "expand": expand, "detach": detach,
		},
		Setup: func(env *testscript.Env) error {
			host := httptest.NewTLSServer(http.FileServer(http.Dir(filepath.Join(env.WorkDir, "www"))))
			env.Defer(host.Close)
			free, err := net.Listen("tcp", "127.0.0.1:0")
			if err != nil {
				return err
			}
			defer free.Close()
			env.Vars = append(append(env.Vars, homeIn(env.WorkDir)...), "STATIC="+host.URL, "REGISTRY="+free.Addr().String())
			certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: host.Certificate().Raw})
			return os.WriteFile(filepath.Join(env.WorkDir, "static.pem"), certificate, 0o600)
		},
	})
}

// await is "await NETWORK ADDRESS": it waits for a server that the script started.
func await(ts *testscript.TestScript, _ bool, args []string) {
	for range 600 {
		if conn, err := net.Dial(args[0], args[1]); err == nil {
			conn.Close()
			return
		}
		time.Sleep(50 * time.Millisecond)
	}
	ts.Fatalf("nothing listens at %s", args[1])
}

// expand is "expand FILE": it fills in the variables there.
func expand(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(os.Expand(ts.ReadFile(args[0]), ts.Getenv)), 0o600))
}

// detach is "detach BUNDLE": it prints the signature, found as text.
func detach(ts *testscript.TestScript, _ bool, args []string) {
	data := []byte(ts.ReadFile(args[0]))
	fmt.Fprintf(ts.Stdout(), "%s", data[bytes.LastIndex(data, []byte("-----BEGIN SSH SIGNATURE-----")):])
}
