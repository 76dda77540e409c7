package shell

const searchOptions = `-e|--regexp= -f|--file=read -A|--after-context= -B|--before-context= -C|--context= -m|--max-count= -i|--ignore-case
	-v|--invert-match -w|--word-regexp -x|--line-regexp -c|--count -l|--files-with-matches -n|--line-number -o|--only-matching -q|--quiet
	-F|--fixed-strings -H|--with-filename -a|--text `

// textTable has the programs that search, print and transform text, and the
// interpreters of other languages.
var textTable = []program{
	{name: "cat|tac|rev|more|strings|sum|md5|expand|unexpand|tsort|pr|look|nm|objdump|readelf|otool|ldd", operands: "read..."},
	{name: "cksum|md5sum|shasum|sha1sum|sha224sum|sha256sum|sha384sum|sha512sum|b2sum", operands: "read...", modes: "-c: names...=/dev/stdin", options: "-c|--check -a|--algorithm="},
	{name: "less", operands: "read...", options: "-o|-O|--log-file=write -p|--pattern= -k=read"},
	{name: "bat|batcat", operands: "read...", options: "-l|--language= -r|--line-range= -H|--highlight-line= --style= --theme= --color= --paging= --pager=script"},
	{name: "head", operands: "read...", options: "-n|--lines= -c|--bytes= -q|--quiet -v|--verbose"},
	{name: "tail", operands: "read...", options: "-n|--lines= -c|--bytes= -f --follow? -F -s|--sleep-interval= --pid= -q|--quiet"},
	{name: "wc", operands: "read...", options: "-l|--lines -w|--words -c|--bytes -m|--chars --files0-from=names"},
	{name: "nl", operands: "read...", options: "-b|--body-numbering= -n|--number-format= -s|--number-separator= -w|--number-width= -v= -i="},
	{name: "cut", operands: "read...", options: "-d|--delimiter= -f|--fields= -c|--characters= -b|--bytes= --output-delimiter="},
	{name: "paste", operands: "read...", options: "-d|--delimiters= -s|--serial"},
	{name: "join", operands: "read...", options: "-t= -1= -2= -j= -a= -v= -e= -o="},
	{name: "column", operands: "read...", options: "-s|--separator= -o|--output-separator= -c|--output-width= -N|--table-columns= -t|--table"},
	{name: "fold|fmt", operands: "read...", options: "-w|--width="},
	{name: "od", operands: "read...", options: "-A|--address-radix= -t|--format= -N|--read-bytes= -j|--skip-bytes="},
	{name: "hexdump", operands: "read...", options: "-n|--length= -s|--skip= -e|--format= -f=read"},
	{name: "xxd", style: optionsFirst, operands: "read write", options: "-l|-len= -s|-seek= -c|-cols= -g|-groupsize= -o= -r|-revert -p|-ps|-plain -i|-include"},
	{name: "base64|base32", operands: "read...", options: "-d|-D|--decode -w|--wrap= -b|--break= -o|--output=write --input=read"},
	{name: "iconv", operands: "read...", options: "-f|--from-code= -t|--to-code= -o|--output=write"},
	{name: "sort", operands: "read...",
		options: `-o|--output=write -k|--key= -t|--field-separator= -S|--buffer-size= -T|--temporary-directory=write --compress-program=script
			--files0-from=names --random-source=read --parallel= --sort= -n|--numeric-sort -r|--reverse -u|--unique -h|--human-numeric-sort -c --check?`},
	{name: "uniq", style: optionsFirst, operands: "read write", options: "-c|--count -d|--repeated -u|--unique -f|--skip-fields= -s|--skip-chars= -w|--check-chars="},
	{name: "shuf", operands: "read", modes: "-e: text...", options: "-o|--output=write -n|--head-count= -i|--input-range= -e|--echo --random-source=read"},
	{name: "comm|cmp", operands: "read..."},
	{name: "diff3", operands: "read...", options: "-L|--label= --diff-program=script"},
	{name: "diff|colordiff", operands: "read...",
		options: "-u --unified? -U= -C= -r|--recursive -q|--brief -x|--exclude= -X|--exclude-from=read -I|--ignore-matching-lines= -L|--label= -W|--width= --from-file=read --to-file=read --diff-program=script"},
	{name: "sdiff", operands: "read...", options: "-o|--output=write -w|--width= --diff-program=script"},
	{name: "dos2unix|unix2dos", operands: "edit..."},
	{name: "date", operands: "text...", options: "-d|--date= -s|--set= -f|--file=read -r|--reference= -u|--utc -I|--iso-8601? -v="},

	{name: "grep", implied: "-e -f", operands: "read...", modes: "-r|-R|-d: read...=.",
		options: searchOptions + `-r|--recursive -R|--dereference-recursive -d|--directories= -D|--devices= -E|--extended-regexp -P|--perl-regexp -h|--no-filename
			-L|--files-without-match -s|--no-messages --include=filter --exclude= --exclude-dir= --exclude-from=read --color|--colour? --label= --binary-files= --binary -I`},
	{name: "rg", implied: "-e -f --files --type-list", operands: "read...=.", modes: "--files: list...=.",
		options: searchOptions + `-g|--glob=filter --iglob=filter -t|--type= -T|--type-not= --type-add= --type-list -r|--replace= -E|--encoding= -j|--threads= -M|--max-columns=
			-d|--max-depth= --max-filesize= --sort= --sortr= --color= --colors= --engine= --ignore-file=read --ignore --pre=script --pre-glob= --hostname-bin=script
			--files -z|--search-zip -L|--follow -S|--smart-case -U|--multiline -u|--unrestricted -p|--pretty --hidden --context-separator=`},
	{name: "ag|ack", operands: "text read...=.", options: "-A|--after= -B|--before= -C|--context? -G|--file-search-regex= -m|--max-count= --ignore= --ignore-dir= --depth= --pager=script"},
	{name: "sed", implied: "-e -f", operands: "read...", modes: "-i|-I: edit...",
		options: "-e|--expression= -f|--file=read -i|--in-place?suffix -I?suffix -n|--quiet|--silent -E|-r|--regexp-extended -s|--separate -z|--null-data -u|--unbuffered --line-length= --sandbox --posix"},
	{name: "awk", style: optionsFirst, implied: "-e -f -E", operands: "read...", modes: "-i: edit...",
		options: "-e|--source= -f|--file=read -E|--exec=read -F|--field-separator= -v|--assign= -i|--include= -l|--load= -o|--pretty-print?write -p|--profile?write -d|--dump-variables?write -W="},
	{name: "jq", operands: "text read...", modes: "-f: read...; --args|--jsonargs: text...",
		options: "-f|--from-file -r|--raw-output -c|--compact-output -n|--null-input -s|--slurp -e|--exit-status --arg== --argjson== --slurpfile==read --rawfile==read --indent= -L=list --args --jsonargs"},
	{name: "yq", operands: "guess...", modes: "-i: text edit...", options: "-i|--inplace|--in-place -o|--output-format= -p|--input-format= -I|--indent= -s|--split-exp= --from-file=read"},
	{name: "sd", operands: "text text edit...", modes: "-p: text text read...", options: "-p|--preview -f|--flags="},
	{name: "xmllint", operands: "read...", options: "-o|--output=write --xpath= --schema=read"},

	{name: "python", kind: runner, operands: "file", options: "-c=rest -m=command -W= -X= -V|--version", harmless: "-u -B -I -E -s -S -O -q"},
	{name: "node", operands: "file", options: "-e|--eval= -p|--print= -r|--require= --import= --loader= --input-type= --env-file=read -c|--check -v|--version --test"},
	{name: "tsx|ts-node", operands: "file", options: "-e|--eval= -p|--print= -r|--require= --tsconfig=read"},
	{name: "perl", operands: "guess...", modes: "-i: edit...; -n|-p: read...", options: "-e|-E= -i? -I= -M? -m? -F? -x? -n -p -l -a -w -0 -c"},
	{name: "ruby", operands: "guess...", modes: "-i: edit...; -n|-p: read...", options: "-e= -i? -I= -r= -C=dir -F? -n -p -l -a -w -c"},
	{name: "php", operands: "file", options: "-r= -f=read -d= -S= -t=list -l"},
	{name: "lua|luajit|rscript|julia|osascript", operands: "file", options: "-e|--eval= -l="},

	{name: "egrep|fgrep|zgrep|ggrep", is: "grep"}, {name: "gsed", is: "sed"}, {name: "gawk|mawk|nawk", is: "awk"},
	{name: "py|pypy|pythonw|ipython", is: "python"}, {name: "nodejs", is: "node"},
}
