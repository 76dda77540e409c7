package shell

import (
	"reflect"
	"testing"
)

func TestTheCarrierIsReadLikeAnyCommand(t *testing.T) {
	for _, c := range append(scriptCases(t), scriptCase{}, scriptCase{script: "-x"}, scriptCase{script: "+x"}, scriptCase{script: "--"}) {
		for _, dir := range []string{"/repo", ""} {
			argv := []string{"bash", "-lc", c.script}
			got, err := new(Reader).Read(argv, dir, testWorld)
			if err != nil {
				t.Fatal(err)
			}
			var r reader
			r.begin(argv, dir, testWorld)
			r.command(&call{words: r.stack, parent: -1, state: &r.start})
			r.checkAwaited()
			if want := (&Script{r.parts, r.readings}); !reflect.DeepEqual(got, want) {
				t.Errorf("%q in %q:\ngot  %+v\nwant %+v", c.script, dir, got, want)
			}
		}
	}
}
