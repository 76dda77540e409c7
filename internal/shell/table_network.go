package shell

const sshOptions = "-i= -o= -F=read -J=host -c= -4 -6 -q -v -C "

// networkTable has the clients of networks and of databases.
var networkTable = []program{
	{name: "curl", operands: "host...", modes: "-O: host... +write=.",
		options: `-o|--output=write -O|--remote-name --output-dir=write -T|--upload-file=read -d|--data=data --data-binary=data --data-ascii=data --data-urlencode=data
			--data-raw= --json=data -F|--form=data --form-string= -H|--header=data -X|--request= -u|--user= -A|--user-agent= -e|--referer= -b|--cookie=guess
			-c|--cookie-jar=write -D|--dump-header=write -K|--config=read -x|--proxy=host --socks5=host --socks5-hostname=host --url=host -w|--write-out=data
			-m|--max-time= --connect-timeout= --retry= --retry-delay= --max-redirs= --limit-rate= --resolve= --connect-to= --unix-socket=write -r|--range=
			-C|--continue-at= -E|--cert= --key= --cacert= --netrc-file=read -n|--netrc --trace=write --trace-ascii=write --stderr=write --proto= --oauth2-bearer=
			-s|--silent -S|--show-error -L|--location -f|--fail -k|--insecure -I|--head -i|--include -v|--verbose -G|--get -g|--globoff -N|--no-buffer --compressed`},
	{name: "wget", operands: "host... +write=.", modes: "-O|-P|--spider: host...",
		options: `-O|--output-document=write -o|--output-file=write -a|--append-output=write -P|--directory-prefix=write -i|--input-file=read --post-file=read
			--body-file=read --post-data= --body-data= --method= --header= -U|--user-agent= --user= --password= -t|--tries= -T|--timeout= -e|--execute= -l|--level=
			-A|--accept= -R|--reject= -w|--wait= -q|--quiet -c|--continue -r|--recursive --spider --no-check-certificate --use-askpass=script -nv -nc -np -nd`},
	{name: "http|https|xh", options: "-o|--output=write -a|--auth="},
	{name: "ssh", kind: remote, style: shellByDefault, operands: "host line",
		options: sshOptions + "-p= -l= -L= -R= -D= -W= -E=write -S= -O= -b= -e= -m= -w= -B= -Q= -A -N -T -t -f -n -X -Y -G -V"},
	{name: "sshpass", operands: "command", options: "-p= -f=read -d= -e"},
	{name: "scp", operands: "source... target", options: sshOptions + "-P= -l= -S=script -r -p -3 -O"},
	{name: "sftp", operands: "host", options: sshOptions + "-P= -b=read"},
	{name: "rsync", operands: "source... target", modes: "-n: source... remote",
		options: `-e|--rsh=script --rsync-path=script --exclude= --include= -f|--filter= --exclude-from=read --include-from=read --files-from=read --log-file=write
			--port= --bwlimit= --timeout= --chmod= --chown= --backup --backup-dir=write --link-dest=list --password-file=read -a|--archive -r|--recursive -v|--verbose
			-z|--compress -n|--dry-run --delete|--del --delete-before --delete-during --delete-after --delete-excluded --remove-source-files`},
	{name: "ssh-keygen", operands: "text...", modes: "-l|-y|-F: -f=read", options: "-f=write -t= -b= -C= -N= -P= -R= -F= -l -y"},
	{name: "ssh-add", operands: "list..."},
	{name: "ssh-copy-id|ssh-keyscan", operands: "host", options: "-i= -p= -t= -o="},
	{name: "mosh", kind: remote, operands: "host command", options: "-p|--port= --ssh=script"},
	{name: "nc|ncat|netcat", operands: "host", modes: "-l: text...", options: "-l|--listen -e|--exec=script -c|--sh-exec=script -p= -w= -s= -q= -x=host -z -v -u"},
	{name: "ping|ping6|traceroute|telnet|ftp|whois|nslookup|host", operands: "host", options: "-c= -i= -W= -w= -t= -s="},
	{name: "dig", style: plusOptions, operands: "host", options: "-t= -p= -x=host -f=read"},
	{name: "openssl", style: singleDash, options: "-in=read -out=write -keyout=write -key=read -connect=host -subj= -passin= -passout= -days="},
	{name: "gpg", options: "-o|--output=write -r|--recipient= -u|--local-user= --keyserver=host"},

	{name: "psql", operands: "remote...", options: "-c|--command= -f|--file=read -h|--host=host -p|--port= -U|--username= -d|--dbname=remote -o|--output=write -L|--log-file=write -v|--set|--variable= -F= -P= -l|--list"},
	{name: "pg_dump|pg_dumpall", operands: "remote", options: "-f|--file=write -h|--host=host -p|--port= -U|--username= -d|--dbname=remote -F|--format= -t|--table= -n|--schema="},
	{name: "pg_restore", operands: "read", options: "-c|--clean -h|--host=host -p|--port= -U|--username= -d|--dbname=remote -j|--jobs= -f|--file=write"},
	{name: "dropdb|createdb|dropuser|createuser", operands: "text...", options: "-h|--host=host -p|--port= -U|--username="},
	{name: "mysql|mysqladmin|mysqldump", operands: "text...", options: "-e|--execute= -h|--host=host -P|--port= -u|--user= -p|--password? -D|--database= -S|--socket= --defaults-file=read --result-file=write -f|--force"},
	{name: "sqlite3|sqlite|duckdb", style: singleDash, operands: "edit text...", modes: "-readonly: read text...", options: "-cmd= -c= -init=read -separator= -readonly -header -column -json -csv"},
	{name: "redis-cli", operands: "text...", options: "-h=host -p= -a|--pass= -n= -u=host -s= --user= --eval=read --rdb=write --pattern= --scan --raw --tls -c"},
	{name: "mongosh|mongo|mongorestore|mongodump", options: "--eval= --host=host --port= -u|--username= -p|--password= -f|--file=read --uri=host -d|--db= --authenticationDatabase= --quiet --drop"},
	{name: "cqlsh", operands: "host", options: "-e|--execute= -f|--file=read -u= -p= -k="},
	{name: "sqlcmd", operands: "text...", options: "-Q|-q= -S=host -U= -P= -d= -i=read -o=write"},
	{name: "clickhouse-client", operands: "text...", options: "-q|--query= -h|--host=host --port= -u|--user= --password= -d|--database="},
	{name: "autossh", is: "ssh"}, {name: "mariadb", is: "mysql"}, {name: "mariadb-admin", is: "mysqladmin"}, {name: "valkey-cli", is: "redis-cli"},
}
