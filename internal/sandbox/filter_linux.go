package sandbox

import (
	"encoding/binary"
	"errors"
	"os"
	"runtime"
	"slices"

	"golang.org/x/sys/unix"
)

// A filter is a seccomp program. It closes the ways out that namespaces leave.
type filter = []unix.SockFilter

// Offsets in struct seccomp_data. Those of arguments are of their low halves.
const (
	callNumber = 0
	callArch   = 4
	firstArg   = 16
	secondArg  = 24
)

const refuse = unix.SECCOMP_RET_ERRNO | uint32(unix.EPERM)

// filterFile returns a file from which bubblewrap can read the filter.
func filterFile(network bool) (*os.File, error) {
	arch, ok := map[string]uint32{
		"amd64": unix.AUDIT_ARCH_X86_64, "arm64": unix.AUDIT_ARCH_AARCH64,
		"riscv64": unix.AUDIT_ARCH_RISCV64, "loong64": unix.AUDIT_ARCH_LOONGARCH64,
	}[runtime.GOARCH]
	if !ok {
		return nil, errors.New("there is no system call filter for " + runtime.GOARCH)
	}
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer w.Close()
	if err := binary.Write(w, binary.NativeEndian, buildFilter(arch, network)); err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

func buildFilter(arch uint32, network bool) filter {
	const x32 = 0x40000000 // marks the calls of another ABI, which have other numbers
	allow, kill := give(unix.SECCOMP_RET_ALLOW), give(unix.SECCOMP_RET_KILL_PROCESS)
	f := slices.Concat(
		load(callArch), unless(unix.BPF_JEQ, arch, kill),
		load(callNumber), when(unix.BPF_JGE, x32, kill),
		// Typing into a terminal.
		is(unix.SYS_IOCTL, load(secondArg), is(unix.TIOCSTI, give(refuse)), is(unix.TIOCLINUX, give(refuse)), allow),
	)
	if network {
		return slices.Concat(f, allow)
	}
	const typeMask = 0xf // the rest are flags
	return slices.Concat(f,
		// A network namespace holds these families in. A Unix socket would reach
		// daemons, such as Docker's, through the read-only file system.
		is(unix.SYS_SOCKET, load(firstArg),
			is(unix.AF_INET, allow), is(unix.AF_INET6, allow), is(unix.AF_NETLINK, allow), give(refuse)),
		// One of a pair of datagram sockets could still send to any path.
		is(unix.SYS_SOCKETPAIR, load(secondArg), filter{{Code: unix.BPF_ALU | unix.BPF_AND | unix.BPF_K, K: typeMask}},
			is(unix.SOCK_STREAM, allow), is(unix.SOCK_SEQPACKET, allow), give(refuse)),
		// A ring makes sockets without a system call.
		is(unix.SYS_IO_URING_SETUP, give(refuse)),
		allow,
	)
}

func load(offset uint32) filter {
	return filter{{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}}
}

func give(result uint32) filter { return filter{{Code: unix.BPF_RET | unix.BPF_K, K: result}} }

// is runs body, which must give a result, if what was loaded equals value.
func is(value uint32, body ...filter) filter {
	return when(unix.BPF_JEQ, value, slices.Concat(body...))
}

func when(test uint16, value uint32, body filter) filter {
	return append(filter{{Code: unix.BPF_JMP | test | unix.BPF_K, K: value, Jf: uint8(len(body))}}, body...)
}

func unless(test uint16, value uint32, body filter) filter {
	f := when(test, value, body)
	f[0].Jt, f[0].Jf = f[0].Jf, 0
	return f
}
