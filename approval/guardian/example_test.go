package guardian_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/approval"
	"github.com/wasmapprove/wasmapprove/approval/guardian"
)

func Example() {
	model := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"choices":[{"message":{"content":"{\"outcome\":\"deny\",\"rationale\":\"The user said not to push.\"}"}}]}`)
	}))
	defer model.Close()

	g, err := guardian.New(guardian.Config{Endpoint: model.URL + "/v1", Model: "judge"})
	if err != nil {
		log.Fatal(err)
	}
	conversation := &guardian.Conversation{Notify: func(message string) { fmt.Println(message) }}
	conversation.Add(guardian.Entry{Role: guardian.User, Text: "Fix the test, but do not push."})

	reviewer := g.In(conversation) // this is what an approval.Config takes as its Guardian
	decision, err := reviewer.Review(context.Background(), approval.Request{
		Action: abi.Action{Kind: abi.ExecCommand, Command: []string{"git", "push"}},
	})
	fmt.Println(decision.Kind, err)
	// Output:
	// Automatic approval review denied (risk: high, authorization: unknown): The user said not to push.
	// denied <nil>
}
