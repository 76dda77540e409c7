//go:build !linux

package sandbox

import (
	"context"
	"fmt"
)

func (*Command) confine(context.Context, *Profile) (Exit, error) {
	return Exit{}, fmt.Errorf("%w: bubblewrap runs only on Linux", ErrUnavailable)
}
