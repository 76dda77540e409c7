package codegen

import "testing"

func TestTheHeaderHasRoomForAllConstants(t *testing.T) {
	for _, strict := range []bool{false, true} {
		all := uses{strict, true, true, true, true, true, true, true, true, true}
		if n := len(all.build().Texts); n > headSize-headTexts {
			t.Errorf("%d bytes of constants, and room for %d", n, headSize-headTexts)
		}
	}
}
