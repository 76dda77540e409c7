package shell

// launcherTable has the programs that exist to run another. What one that is not
// here runs is guessed; see scan.guessRuns.
var launcherTable = []program{
	{name: "timeout", kind: transparent, operands: "text command",
		harmless: "-s|--signal= -k|--kill-after= -p|--preserve-status -f|--foreground -v|--verbose"},
	{name: "nice", kind: transparent, operands: "command", harmless: "-n|--adjustment="},
	{name: "ionice", kind: transparent, operands: "command", harmless: "-c|--class= -n|--classdata= -t|--ignore", options: "-p|--pid= -P|--pgid= -u|--uid="},
	{name: "stdbuf", kind: transparent, operands: "command", harmless: "-i|--input= -o|--output= -e|--error="},
	{name: "env", kind: transparent, style: assigns, operands: "command",
		options: "-i|--ignore-environment -0|--null -v|--debug -u|--unset= -C|--chdir=dir -S|--split-string=line -P= -a|--argv0="},
	{name: "nohup|chronic|unbuffer|busybox|toybox|fakeroot|eatmydata|catchsegv|torsocks|cpulimit|rlwrap|sandbox-exec|firejail|valgrind|ifne|ccache|sccache|spring", operands: "command"},
	{name: "tini|dumb-init|dbus-run-session|nocache|linux32|linux64|trickle|tsocks|daemonize|retry|rtk|gtime|dtruss|heaptrack|ssh-agent", operands: "command"},
	{name: "faketime|setuidgid|s6-setuidgid|envdir|lockf|runcon|envchain", operands: "text command"},
	{name: "capsh", operands: "rest +program=bash", options: "--shell=program"},
	{name: "start-stop-daemon", operands: "rest", modes: "-S: -x=program -a=program rest",
		options: "-S|--start -x|--exec= -a|--startas= -p|--pidfile= -n|--name= -u|--user= -g|--group= -c|--chuid= -d|--chdir=dir -r|--chroot= -N|--nicelevel= -k|--umask= -O|--output=write"},
	{name: "chpst|cgexec|proot|schroot|flatpak-spawn|tsp|pkgx|summon|env-cmd|mpirun|mpiexec", operands: "command", style: dashes},
	{name: "srun", operands: "command", style: dashes, options: "-J|--job-name= -N|--nodes= -n|--ntasks= -p|--partition= -t|--time= -q="},
	{name: "scl", style: dashes},
	{name: "scl enable", operands: "text script..."},
	{name: "setarch", operands: "text command", modes: "-R: command...", options: "-R|--addr-no-randomize"},
	{name: "numactl", operands: "command", options: "-i|--interleave= -m|--membind= -N|--cpunodebind= -C|--physcpubind= -p|--preferred="},
	{name: "rr record", operands: "command"},
	{name: "pee|srt", operands: "script...", style: dashes},
	{name: "xterm|alacritty|konsole", style: singleDash, options: "-e=command"},
	{name: "wasmapprove run", style: dashes},
	{name: "codex sandbox", style: dashes},
	{name: "sbatch", options: "--wrap=script"},
	{name: "asciinema", options: "-c|--command=script"},
	{name: "launchctl asuser|bsexec", operands: "text command"},
	{name: "perf stat|record|trace", operands: "command", options: "-e|--event= -o|--output=write -r|--repeat= -F|--freq= -p|--pid= -a -g -d"},
	{name: "gdb", style: singleDash, options: "-args=command -ex= -x=read -batch -q"},
	{name: "wsl", kind: remote, operands: "line", options: "-d|--distribution= -u|--user= --cd= -e|--exec --unregister= -t|--terminate="},
	{name: "watchexec", operands: "line", options: "-e|--exts= -w|--watch=list -i|--ignore= -r|--restart -c|--clear?"},
	{name: "setsid", operands: "command", options: "-c|--ctty -f|--fork -w|--wait"},
	{name: "caffeinate", operands: "command", options: "-d -i -m -s -u -t= -w="},
	{name: "arch", style: singleDash, operands: "command", options: "-arch= -arm64 -x86_64 -e= -d="},
	{name: "taskset|chrt", operands: "text command", options: "-c|--cpu-list -a -f -r -o -b -i -p|--pid", modes: "-p: text..."},
	{name: "flock", operands: "write command", options: "-c|--command=script -w|--wait|--timeout= -E|--conflict-exit-code= -s|--shared -x|-e|--exclusive -n|--nonblock -u -o"},
	{name: "strace|ltrace", operands: "command", options: "-o|--output=write -e= -p|--attach= -s|--string-limit= -u|--user= -E|--env= -P|--trace-path= -a= -b= -I= -O= -X= -U= -f -c -t -T -y"},
	{name: "proxychains|proxychains4", operands: "command", options: "-q -f=read"},
	{name: "xvfb-run", operands: "command", options: "-a|--auto-servernum -s|--server-args= -n|--server-num= -e|--error-file=write"},
	{name: "watch|viddy|hwatch", operands: "line", options: "-n|--interval= -d|--differences? -t|--no-title -b -e -g -c|--color -x|--exec -p -q|--equexit="},
	{name: "script", operands: "write command",
		options: "-c|--command=script -B|--log-io=write -I|--log-in=write -O|--log-out=write -T|--log-timing=write -E|--echo= -m|--logging-format= -q|--quiet -a|--append -e|--return -f|--flush"},
	{name: "hyperfine", operands: "script...", options: "-w|--warmup= -r|--runs= -m|--min-runs= -M|--max-runs= -p|--prepare=script -s|--setup=script -c|--cleanup=script -n|--command-name= --export-json=write --export-markdown=write"},
	{name: "entr", operands: "command", options: "-c -d -n -p -r -z -s=script"},
	{name: "tmux", options: "-L= -S= -f=read -c=script", style: ownOptions},
	{name: "tmux new|new-session|new-window|neww|split-window|splitw|respawn-pane|respawn-window|display-popup|popup|pipe-pane|run-shell|run", operands: "line", options: "-d -A -h -v -b -s= -n= -t= -c=dir -x= -y= -e="},
	{name: "tmux send-keys|send", kind: remote, operands: "script", options: "-t="},
	{name: "screen", operands: "command", options: "-S= -d -m -L -c=read -r -x -X=rest", modes: "-r|-x: text..."},
	{name: "at|batch|newgrp", style: shellByDefault, operands: "text...", options: "-f=read"},

	{name: "sudo", style: assigns | shellByDefault, operands: "command", modes: "-e: edit...; -l: text...; -s|-i: line",
		options: `-u|--user= -g|--group= -h|--host= -p|--prompt= -C|--close-from= -D|--chdir=dir -R|--chroot= -T|--command-timeout= -U|--other-user=
			-r|--role= -t|--type= -E --preserve-env? -H|--set-home -n|--non-interactive -S|--stdin -A|--askpass -b|--background -i|--login
			-s|--shell -k|--reset-timestamp -K -P -e|--edit -l|--list -v|--validate`},
	{name: "sudoedit", operands: "edit..."},
	{name: "doas|pkexec|run0|please|dzdo|pbrun", operands: "command", options: "-u|--user= -C= -n -s"},
	{name: "gosu|su-exec", operands: "text command"},
	{name: "su", style: shellByDefault, operands: "text...", options: "-c|--command|--session-command=script -s|--shell= -g|--group= -G= -l|--login -m|-p"},
	{name: "runuser", style: shellByDefault, operands: "text...", modes: "-u: command", options: "-u|--user= -c|--command=script -s|--shell= -g|--group= -l|--login"},
	{name: "sg", operands: "text line", options: "-c=script"},
	{name: "chroot|arch-chroot|jexec", kind: remote, style: shellByDefault, operands: "list command", options: "--userspec= --groups="},
	{name: "nsenter", kind: remote, operands: "command", options: "-t|--target= -a|--all -m|--mount? -u|--uts? -i|--ipc? -n|--net? -p|--pid? -U|--user? -S|--setuid= -G|--setgid="},
	{name: "setpriv|prlimit|systemd-inhibit", operands: "command"},
	{name: "unshare", style: shellByDefault, operands: "command",
		options: `-m --mount? -u --uts? -i --ipc? -n --net? -p --pid? -U --user? -C --cgroup? -T --time? -f|--fork -r|--map-root-user -c|--map-current-user
			--mount-proc? --kill-child? --map-user= --map-group= --propagation= --setgroups= -R|--root= -w|--wd=dir -S|--setuid= -G|--setgid=`},
	{name: "systemd-run", operands: "command",
		options: `-u|--unit= -p|--property= -E|--setenv= -H|--host=host -M|--machine= --description= --slice= --service-type= --uid= --gid= --nice=
			--working-directory=dir --on-active= --on-calendar= --user --system --scope --wait -t|--pty -P|--pipe -q|--quiet -G|--collect -d|--same-dir`},
	{name: "systemd-nspawn", kind: remote, operands: "command", options: "-D|--directory= -i|--image= -M|--machine= -u|--user= -E|--setenv="},
	{name: "bwrap", operands: "command",
		options: `--bind== --bind-try== --dev-bind== --dev-bind-try== --ro-bind== --ro-bind-try== --bind-fd== --ro-bind-fd== --bind-data== --ro-bind-data==
			--file== --symlink== --setenv== --chmod== --overlay=== --overlay-src= --tmp-overlay= --ro-overlay= --chdir=dir --proc= --dev= --tmpfs= --dir=
			--remount-ro= --unsetenv= --uid= --gid= --hostname= --argv0= --seccomp= --cap-add= --cap-drop= --perms= --size= --unshare-all --unshare-user
			--unshare-pid --unshare-net --unshare-ipc --unshare-uts --share-net --clearenv --new-session --die-with-parent`},

	{name: "xargs", kind: feeder, operands: "command",
		options: `-0|--null -r|--no-run-if-empty -t|--verbose -p|--interactive -x|--exit -o|--open-tty -a|--arg-file=read -d|--delimiter= -E= -e|--eof?
			-I= -i|--replace? -J= -L= -l|--max-lines? -n|--max-args= -P|--max-procs= -s|--max-chars= -R= -S= --process-slot-var=`},
	{name: "parallel|sem", kind: feeder, style: shellByDefault, operands: "line",
		options: `-j|--jobs|-P= -n|--max-args= -N= -a|--arg-file=read -S|--sshlogin=host -k|--keep-order -0|--null -X -m -q --bar --eta --tag
			-C|--colsep= -d|--delimiter= -I= -L= --halt= --timeout= --delay= --retries= --joblog=write --results=write --env= --workdir|--wd= --block= --ssh=script`},

	{name: "gtimeout", is: "timeout"}, {name: "gxargs", is: "xargs"}, {name: "genv", is: "env"}, {name: "sudo-rs", is: "sudo"}, {name: "byobu|tmate", is: "tmux"},
}
