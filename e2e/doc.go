// Package e2e tests the hook in the real clients, against a mock model on loopback.
//
// The tests need Linux on x64, bubblewrap, script(1), git, Node and the clients:
//
//	npm ci --prefix e2e
//	go test -tags e2e ./e2e
//
// They run in namespaces of their own, as an ordinary user, with no network but
// loopback. Each client gets a temporary home and a dummy key, and is only ever
// told to make a marker file.
package e2e
