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

	"github.com/rogpeppe/go-internal/testscript"
)

// TestTools needs Linux, ssh-keygen, ssh-agent, ssh-add, oras and docker-registry.
func TestTools(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/tools",
		RequireExplicitExec: true,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits, "keygen": keygen, "await": await, "expand": expand, "detach": detach,
		},
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, homeIn(env.WorkDir)...)
			return addHosts(env)
		},
	})
}

func TestToolsDocs(t *testing.T) { followPages(t, "tools", addHosts) }

// addHosts sets $STATIC to an HTTPS host for $WORK/www, whose certificate is in
// $WORK/static.pem, and $REGISTRY to a free address on loopback.
func addHosts(env *testscript.Env) error {
	host := httptest.NewTLSServer(http.FileServer(http.Dir(filepath.Join(env.WorkDir, "www"))))
	env.Defer(host.Close)
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	defer free.Close()
	env.Vars = append(env.Vars, "STATIC="+host.URL, "REGISTRY="+free.Addr().String())
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: host.Certificate().Raw})
	return os.WriteFile(filepath.Join(env.WorkDir, "static.pem"), certificate, 0o600)
}

// detach is "detach BUNDLE": it prints the signature, found as text.
func detach(ts *testscript.TestScript, _ bool, args []string) {
	data := []byte(ts.ReadFile(args[0]))
	fmt.Fprintf(ts.Stdout(), "%s", data[bytes.LastIndex(data, []byte("-----BEGIN SSH SIGNATURE-----")):])
}
