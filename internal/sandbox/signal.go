package sandbox

import (
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"syscall"
)

// A listener catches the signals that are meant for a command. It starts before
// the command does, so that none is lost.
type listener chan os.Signal

func stopSignals() []os.Signal {
	return []os.Signal{syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM}
}

func listen(more ...os.Signal) listener {
	l := make(listener, 16)
	for _, sig := range slices.Concat(stopSignals(), userSignals(), more) {
		if !signal.Ignored(sig) { // as under nohup: the command is to inherit that
			signal.Notify(l, sig)
		}
	}
	return l
}

func (l listener) close() { signal.Stop(l) }

// relay hands each signal to send, until cmd has ended.
func (l listener) relay(cmd *exec.Cmd, send func(syscall.Signal)) (exit Exit, err error) {
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	note := func(sig os.Signal) syscall.Signal {
		if slices.Contains(stopSignals(), sig) {
			exit.Signal = sig.(syscall.Signal)
		}
		return sig.(syscall.Signal)
	}
	for {
		select {
		case sig := <-l:
			send(note(sig))
		case err := <-ended:
			if cmd.ProcessState == nil {
				return Exit{}, err
			}
			for l.close(); len(l) > 0; { // a key may have reached the command first
				note(<-l)
			}
			exit.Code = exitCode(cmd.ProcessState)
			return exit, nil
		}
	}
}
