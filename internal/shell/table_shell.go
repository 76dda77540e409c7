package shell

// shellTable has shells, with their builtins and keywords.
var shellTable = []program{
	{name: "bash|sh|zsh|dash|ksh|mksh|ash|fish|csh|tcsh", kind: interpreter, style: plusOptions, operands: "file",
		harmless: "-c -l|--login -e -u -x -v -E -o= --noprofile --norc",
		options:  "-i -s -n -a -f -r -O= +O= +o= --rcfile|--init-file=read --posix --version --help"},
	{name: "pwsh|powershell|cmd|nu", kind: foreign, style: singleDash, operands: "text..."},

	{name: "cd|chdir", style: builtin, operands: "list", options: "-L -P"},
	{name: "pushd", style: builtin, operands: "list"},
	{name: "source|.", style: builtin, operands: "file"},
	{name: "read", style: builtin, operands: "variable...", options: "-r -s -e -a=variable -d= -i= -n= -N= -p= -t= -u="},
	{name: "mapfile|readarray", style: builtin, operands: "variable...", options: "-t -d= -n= -O= -s= -u= -c= -C=script"},
	{name: "unset", style: builtin, operands: "variable...", options: "-f -v -n"},
	{name: "getopts", style: builtin, operands: "text variable"},
	{name: "printf", style: builtin, operands: "rest", options: "-v=variable"},
	{name: "wait", style: builtin, operands: "text...", options: "-p=variable"},
	{name: "trap", style: builtin, operands: "script text...", modes: "-p|-l: text..."},
	{name: "test|[", style: builtin | singleDash, operands: "text...",
		options: "-e=list -f=list -d=list -r=list -w=list -x=list -s=list -L=list -h=list -n -z -a -o -eq -ne -lt -le -gt -ge"},
	{name: "popd|exit|set|shift|alias|unalias|export|declare|typeset|local|readonly|let|shopt|setopt|unsetopt|emulate|enable|hash",
		style: builtin, operands: "text..."},
	{name: "echo", operands: "rest", options: "-n -e -E"},
	{name: "true|false|:|pwd|sleep|seq|expr|yes|type|which|whereis|whatis|man|help|basename|dirname|printenv|tr|id|whoami|uname|return", operands: "text..."},

	{name: "tldr|cheat|apropos|info|say|espeak|cowsay|figlet|banner|logger|notify-send|service|rc-service"}, // their words are no command

	{name: "eval", style: sameShell, operands: "line"},
	{name: "exec", kind: transparent, style: builtin, operands: "command", options: "-a= -c -l"},
	{name: "command", kind: transparent, style: sameShell, operands: "command", harmless: "-p", options: "-v -V", modes: "-v|-V: text..."},
	{name: "builtin", kind: transparent, style: sameShell, operands: "command"},
	{name: "noglob|nocorrect|-", style: sameShell, operands: "command"},
	{name: "repeat", operands: "text command"},
	{name: "time", kind: transparent, style: sameShell, operands: "command",
		harmless: "-p|--portability -v|--verbose -l -h -q|--quiet -f|--format=", options: "-o|--output=write -a|--append"},
}
