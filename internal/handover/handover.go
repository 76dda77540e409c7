// Package handover knows which command prefixes are too broad to allow: those
// after which the rest of a command line can be any program or any code.
package handover

import (
	"path"
	"slices"
	"strings"
)

// Banned reports whether prefix is one of the 88 that Codex refuses when a
// model suggests it. The test is exact, so "python3 -u" is not banned.
func Banned(prefix []string) bool {
	if len(prefix) == 0 || len(prefix) > 2 {
		return false
	}
	alone, seconds := bannedWith(prefix[0])
	if len(prefix) == 1 {
		return alone
	}
	return slices.Contains(seconds, prefix[1])
}

// bannedWith says whether a program is banned alone, and with which second words.
func bannedWith(program string) (alone bool, seconds []string) {
	switch program {
	case "bash", "sh", "zsh", "/bin/bash", "/bin/sh", "/bin/zsh":
		return true, []string{"-c", "-lc"}
	case "dash", "fish", "ksh":
		return true, []string{"-c"}
	case "cmd", "cmd.exe":
		return true, []string{"/c", "/k"}
	case "powershell", "powershell.exe":
		return true, []string{"-Command", "-EncodedCommand", "-File", "-c"}
	case "pwsh":
		return true, []string{"-Command", "-EncodedCommand", "-File", "-c", "-e", "-ec", "-f"}
	case "python", "python3":
		return true, []string{"-", "-c"}
	case "node", "nodejs", "perl", "ruby", "lua", "julia":
		return true, []string{"-e"}
	case "bun":
		return true, []string{"-e", "run"}
	case "deno":
		return true, []string{"eval"}
	case "php":
		return true, []string{"-r"}
	case "py":
		return true, []string{"-3"}
	case "npm", "pnpm", "yarn":
		return false, []string{"run"}
	case "env", "git", "rm", "sudo", "osascript", "Rscript", "pypy", "pypy3", "pythonw", "pyw":
		return true, nil
	}
	return false, nil
}

// Open reports whether prefix hands over a shell, an interpreter or a wrapper:
// it names one, and stops before saying what that is to run. "python3 -u",
// "sudo -u root" and "uv run bash" are open; "python3 -m pytest" is not.
func Open(prefix []string) bool {
	if len(prefix) == 0 {
		return false
	}
	name, args := programName(prefix[0]), prefix[1:]
	switch {
	case interprets(name):
		return !namesCode(args)
	case wraps(name):
		return openCommand(args, name == "ssh" || name == "chroot" || name == "flock" || name == "su")
	}
	if subcommands := runners(name); subcommands != nil {
		i := firstOperand(args)
		return i < 0 && !informs(args) || i >= 0 && slices.Contains(subcommands, args[i]) && openCommand(args[i+1:], false)
	}
	return false
}

// programName drops the directory, ".exe" and a version: python3.12 is python.
func programName(word string) string {
	name := strings.ToLower(path.Base(strings.ReplaceAll(word, `\`, "/")))
	if bare := strings.TrimRight(strings.TrimSuffix(name, ".exe"), "0123456789."); bare != "" {
		return bare
	}
	return name
}

func interprets(name string) bool {
	switch name {
	case "bash", "sh", "zsh", "dash", "ash", "ksh", "fish", "csh", "tcsh", "cmd", "powershell", "pwsh", "source", ".",
		"python", "pythonw", "py", "pyw", "pypy", "node", "nodejs", "tsx", "ts-node", "perl", "ruby", "lua", "luajit",
		"julia", "php", "rscript", "osascript", "tclsh", "awk", "gawk", "mawk",
		"mksh", "rbash", "yash", "nu", "elvish", "xonsh", "nix-shell", "ipython", "irb", "pry", "r", "ghci", "iex", "erl",
		"jshell", "groovy", "expect", "wish":
		return true
	}
	return false
}

func wraps(name string) bool {
	switch name {
	case "env", "sudo", "doas", "su", "eval", "exec", "command", "builtin", "time", "timeout", "nice", "ionice", "nohup",
		"setsid", "stdbuf", "xargs", "parallel", "watch", "strace", "busybox", "chroot", "flock", "ssh", "valgrind", "perf", "ltrace",
		"npx", "pnpx", "bunx", "uvx":
		return true
	}
	return false
}

// runners returns the subcommands of a program that run what follows them.
func runners(name string) []string {
	switch name {
	case "uv", "poetry", "pipenv", "pipx", "pdm", "hatch", "conda", "pixi":
		return []string{"run"}
	case "npm", "pnpm", "yarn", "bun":
		return []string{"run", "exec", "dlx", "x"}
	case "deno":
		return []string{"run", "eval"}
	case "bundle":
		return []string{"exec"}
	}
	return nil
}

// namesCode reports whether an interpreter's arguments settle what it runs.
func namesCode(args []string) bool { return firstOperand(args) >= 0 || informs(args) }

func informs(args []string) bool {
	return len(args) == 1 && (args[0] == "--version" || args[0] == "--help")
}

// openCommand reports whether a wrapper's arguments leave its command open.
// With target, the first operand says where to run and is not the command.
func openCommand(args []string, target bool) bool {
	if informs(args) {
		return false
	}
	for {
		i := firstOperand(args)
		if i < 0 {
			return true
		}
		if !target {
			return Open(args[i:])
		}
		args, target = args[i+1:], false
	}
}

// firstOperand returns the index of the first word that is not an option, a
// likely value of one, an assignment or a number; or -1.
func firstOperand(args []string) int {
	for i, arg := range args {
		switch {
		case arg == "", arg[0] == '-', arg[0] >= '0' && arg[0] <= '9', arg == "{}":
		case len(arg) == 2 && arg[0] == '/': // cmd /c
		case strings.Contains(arg, "=") && !strings.ContainsAny(arg, " ("):
		case i > 0 && takesValue(args[i-1]) && (args[i-1] != "-u" || !strings.Contains(arg, ".")):
		default:
			return i
		}
	}
	return -1
}

func takesValue(option string) bool {
	switch option {
	case "-u", "-g", "-o", "-C", "-I", "-W", "-X", "--user", "--with", "--require", "-ExecutionPolicy":
		return true
	}
	return false
}
