package mask

import "strings"

// A program takes a secret in a place that does not say so by its name.
type program struct {
	// The value of one of whole is a secret, and that of one of joined too, if no
	// space comes before it. That of one of pairs is user:password.
	whole, joined, pairs string

	// Operands are secrets from this one on, if it is not 0. The value of an option
	// counts as one, which errs on the side of masking.
	operand int

	// windows says that options start with a slash, and that no drive or share is an
	// operand. logon says that an operand is user/password@database.
	// query says that name==value is a parameter, and no comparison.
	// assigns says that every NAME=value is a secret.
	windows, logon, query, assigns bool
}

// subcommand knows the programs that are two words.
func subcommand(prior, name string) (p program, ok bool) {
	switch {
	case name == "passwd" && prior == "openssl",
		name == "unseal" && prior == "operator", name == "obscure" && prior == "rclone", name == "auth" && oneOf(prior, " cf snyk "):
		return program{operand: 1}, true
	case name == "put" && prior == "kv", name == "set" && prior == "user-secrets", strings.HasPrefix(name, "http-basic."):
		return program{operand: 2}, true
	case strings.HasPrefix(name, "github-oauth."), strings.HasPrefix(name, "gitlab-oauth."):
		return program{operand: 1}, true
	case name == "set" && prior == "secrets":
		return program{whole: " --value ", assigns: true}, true
	case name == "set" && prior == "alias": // mc
		return program{operand: 4}, true
	case len(prior) != len("net") || !strings.EqualFold(prior, "net"):
	case strings.EqualFold(name, "use"):
		return program{operand: 1, windows: true}, true
	case strings.EqualFold(name, "user"):
		return program{operand: 2, windows: true}, true
	}
	return p, false
}

// programNamed knows subcommands too, such as the "login" of docker, helm, az and
// the like. prior is the word before name.
func programNamed(prior, name string) (p program, ok bool) {
	switch name {
	case "mkpasswd", "encrypt_string", "oathtool", "setapikey", "setApiKey", "ConvertTo-SecureString":
		return program{operand: 1}, true
	case "htpasswd", "wpa_passphrase", "add_user", "change_password", "SETUSER", "setuser", "dscl":
		return program{operand: 2}, true
	case "networksetup":
		return program{operand: 3}, true
	case "sqlplus", "sql", "sqlcl", "sqlldr", "rman", "dgmgrl", "exp", "imp", "expdp", "impdp":
		return program{logon: true}, true
	case "xfreerdp", "schtasks", "signtool", "psexec", "PsExec":
		return program{whole: " /p /P /rp /RP -p ", windows: true}, true
	case "snmpwalk", "snmpget", "snmpset", "snmpbulkwalk":
		return program{whole: " -c -A -X "}, true
	case "db2":
		return program{whole: " using USING "}, true
	case "iwconfig":
		return program{whole: " key "}, true
	case "vercel", "doctl":
		return program{whole: " -t "}, true
	case "ldappasswd", "slappasswd":
		return program{whole: " -s -w -a "}, true
	case "put-parameter":
		return program{whole: " --value "}, true
	case "mysqladmin", "mariadb-admin":
		return program{joined: " -p ", whole: " password "}, true
	case "nmcli", "ngrok":
		return program{whole: " password wifi-sec.psk authtoken "}, true
	case "pdftk":
		return program{whole: " input_pw owner_pw user_pw "}, true
	case "consul", "qpdf":
		return program{whole: " -encrypt --encrypt "}, true
	case "nuget":
		return program{whole: " -k "}, true
	case "curl":
		return program{whole: " -b ", pairs: " -u -U --user --proxy-user -E --cert "}, true
	case "http", "https", "xh":
		return program{pairs: " -a ", query: true}, true
	case "mysql", "mysqldump", "mysqlimport", "mysqlshow", "mysqlcheck", "mariadb", "mariadb-dump", "7z", "7za", "rar", "unrar":
		return program{joined: " -p "}, true
	case "login":
		if oneOf(prior, " vault cargo wandb ") {
			return program{operand: 1}, true
		}
		return program{whole: " -p "}, true
	case "sshpass", "mongo", "mongosh", "mongodump", "mongorestore", "mongoexport", "mongoimport", "cqlsh", "twine", "useradd", "usermod",
		"rdesktop", "ncftp", "ncftpget", "ncftpput", "cypher-shell", "beeline", "create-keychain", "unlock-keychain":
		return program{whole: " -p "}, true
	case "redis-cli", "valkey-cli":
		return program{whole: " -a AUTH auth "}, true
	case "zip", "unzip", "sqlcmd", "bcp", "mosquitto_pub", "mosquitto_sub", "ipmitool", "isql", "osql", "security": //nolint:misspell // so it is called
		return program{whole: " -P "}, true
	case "ssh-keygen":
		return program{whole: " -N -P "}, true
	case "openssl":
		return program{whole: " -k -K -passin -passout -hmac "}, true
	case "ldapsearch", "ldapadd", "ldapmodify", "ldapdelete", "ldapwhoami", "add-generic-password", "add-internet-password":
		return program{whole: " -w "}, true
	case "smbclient", "rpcclient", "lftp":
		return program{pairs: " -U -u --user "}, true
	case "secret", "secrets":
		return program{whole: " -b --body --value --from-literal --secret-string "}, true
	}
	return subcommand(prior, name)
}

// programWord notes the program that s[i:end] names, or masks the secret that the word
// introduces for the current one. It returns 0 if it masks nothing.
func (sc *scanner) programWord(i, end int) int {
	s, name := sc.s, sc.s[i:end]
	switch p := &sc.program; {
	case name[0] == '-':
		return sc.programFlag(i, end)
	case p.windows && at(s, i-1) == '/' && at(s, i-2) <= ' ':
		return sc.programFlag(i-1, end)
	case at(s, end) == '/':
		return sc.logon(i, end)
	case p.whole != "" && oneOf(name, p.whole):
		if strings.EqualFold(name, "auth") { // which may have a user first
			sc.program = program{operand: 1}
		}
		return sc.operand(wantSecret, i, end)
	case end == len(s) || isBlank(s[end]):
		if p, ok := programNamed(sc.prior, strings.TrimSuffix(name, ".exe")); ok {
			sc.program = p
		}
	}
	return 0
}

// logon masks the password of Oracle's user/password@database, whose user is s[i:end].
func (sc *scanner) logon(i, end int) int {
	s, start := sc.s, end+1
	operand := at(s, i-1) <= ' ' || isQuote(at(s, i-1))
	expected := sc.program.logon && (operand || strings.EqualFold(sc.prior, "userid")) && s[i] != '.'
	if !expected && !oneOf(sc.prior, " connect conn CONNECT CONN thin oci ") {
		return 0
	}
	if c := at(s, start); isQuote(c) || c == '\\' {
		return sc.value(wantSecret, i, start)
	}
	stop := sc.bareEnd(start)
	if line := nearby(s, start); expected && isQuote(at(s, i-1)) {
		stop = start + closing(line, 0, s[i-1], false)
	}
	if n := strings.LastIndexByte(s[start:stop], '@'); n >= 0 {
		stop = start + n
	} else if !expected {
		return 0
	}
	sc.program.logon = false // later operands are files
	return sc.hideText(start, stop)
}

// programFlag masks the value of the flag s[i:end], if the program takes a secret
// there. It returns 0 if not.
func (sc *scanner) programFlag(i, end int) int {
	p, flag := sc.program, sc.s[i:end]
	if p == (program{}) || len(flag) < 2 {
		return 0
	}
	w := p.wants(flag)
	switch short := flag[:2]; {
	case w != wantNothing && (at(sc.s, end) == '=' || p.windows && at(sc.s, end) == ':'):
		return sc.value(w, i, end+1)
	case w != wantNothing, flag[0] == '/':
	case oneOf(short, p.joined):
		return sc.value(wantSecret, i, i+2)
	case p.wants(short) != wantNothing:
		return sc.value(p.wants(short), i, i+2)
	case flag[1] != '-' && at(sc.s, end) <= ' ': // the last of a bundle, as in -sSu
		w = p.wants("-" + flag[len(flag)-1:])
	}
	if w == wantNothing {
		return 0
	}
	if flag == "-p" {
		sc.program = program{} // after that of sshpass, the next is a port
	}
	return sc.operand(w, i, end)
}

func (p *program) wants(flag string) want {
	switch {
	case oneOf(flag, p.whole):
		return wantSecret
	case oneOf(flag, p.pairs):
		return wantPair
	}
	return wantNothing
}

// startsOperand reports whether a word starts at i that is no option and no part
// of a redirect.
func (sc *scanner) startsOperand(i int) bool {
	s := sc.s
	if i > 0 && !isBlank(s[i-1]) || s[i] <= ' ' || in(s[i], "-<>;|&)#\\") || isDigit(s[i]) && at(s, i+1) == '>' {
		return false
	}
	before := strings.TrimRight(s[:i], " \t")
	return !in(at(before, len(before)-1), "<>") && !sc.program.spares(s[i:])
}

// spares reports whether word starts with an option, a drive or a share of Windows.
func (p *program) spares(word string) bool {
	if isQuote(at(word, 0)) {
		word = word[1:]
	}
	return p.windows && (in(at(word, 0), `/\*`) || at(word, 1) == ':' && at(word, 2) <= ' ')
}

// programOperand counts the operand at i, and masks it if it is a secret.
func (sc *scanner) programOperand(i int) int {
	if sc.program.operand > 1 {
		sc.program.operand--
		return i
	}
	return sc.value(wantSecret, i, i)
}
