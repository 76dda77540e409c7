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
}

// programNamed knows subcommands too, such as the "login" of docker, helm, az and
// the like. prior is the word before name.
func programNamed(prior, name string) (p program, ok bool) {
	switch {
	case name == "login" && oneOf(prior, " vault cargo wandb "), name == "passwd" && prior == "openssl":
		return program{operand: 1}, true
	case name == "set" && prior == "alias": // mc
		return program{operand: 4}, true
	}
	switch name {
	case "mkpasswd":
		return program{operand: 1}, true
	case "htpasswd", "wpa_passphrase", "add_user", "change_password":
		return program{operand: 2}, true
	case "mysqladmin", "mariadb-admin":
		return program{joined: " -p ", whole: " password "}, true
	case "nmcli", "ngrok":
		return program{whole: " password wifi-sec.psk authtoken "}, true
	case "nuget":
		return program{whole: " -k "}, true
	case "curl":
		return program{whole: " -b ", pairs: " -u -U --user --proxy-user -E --cert "}, true
	case "http", "https", "xh":
		return program{pairs: " -a "}, true
	case "mysql", "mysqldump", "mysqlimport", "mysqlshow", "mysqlcheck", "mariadb", "mariadb-dump", "7z", "7za", "rar", "unrar":
		return program{joined: " -p "}, true
	case "sshpass", "login", "mongo", "mongosh", "mongodump", "mongorestore", "mongoexport", "mongoimport", "cqlsh", "twine", "useradd", "usermod":
		return program{whole: " -p "}, true
	case "redis-cli", "valkey-cli":
		return program{whole: " -a AUTH auth "}, true
	case "zip", "unzip", "sqlcmd", "bcp", "mosquitto_pub", "mosquitto_sub", "ipmitool": //nolint:misspell // so it is called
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
	return p, false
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
	case w != wantNothing && at(sc.s, end) == '=':
		return sc.value(w, i, end+1)
	case w != wantNothing:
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
	return !in(at(before, len(before)-1), "<>")
}

// programOperand counts the operand at i, and masks it if it is a secret.
func (sc *scanner) programOperand(i int) int {
	if sc.program.operand > 1 {
		sc.program.operand--
		return i
	}
	return sc.value(wantSecret, i, i)
}

// readsSecret reports whether a command takes a password on its standard input.
func readsSecret(command string) bool {
	for _, sign := range [...]string{"-stdin", "--with-token", "sudo -S", "passwd", "secret set", "secret put", "--passphrase-fd"} {
		if n := strings.Index(command, sign); n >= 0 && !strings.HasSuffix(command[:n], "etc/") {
			return true
		}
	}
	return false
}
