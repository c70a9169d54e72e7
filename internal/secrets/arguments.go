package secrets

import (
	"strings"

	"sentinela/internal/sys/wordlist"
)

// command is what the words of one command have shown so far.
type command struct {
	passwordFlag string  // The short flag that takes a password in this program.
	attached     bool    // That flag takes the password only without a space, as in mysql -pV.
	web          bool    // The program is an HTTP client, whose -u takes user:password.
	namedUser    bool    // A flag has named a user, so another may give the password.
	echoes       bool    // The program prints its arguments.
	printed      literal // The last argument that it prints.
	input        literal // The text on the program's standard input, from a pipe or from <<<.
	elevates     bool    // The program is sudo, whose -S reads a password.
	readsSecret  bool    // The program reads a credential from its standard input.
	signsIn      bool    // A word has shown that the command may take a credential in any place.
	previous     string  // The word before this one.
}

// findInArguments finds credentials that only their place in a command line gives away. It reads words rather than
// shell syntax, since the line may be cut short or stand in prose.
func (s *scanner) findInArguments() {
	var current command
	done := 0
	for start, end := range runs(s.text, func(c byte) bool { return !isSpace(c) && !oneOf(c, "|;") }) {
		if start < done {
			continue
		}

		word := s.text[start:end]
		// A new command starts here. In `echo V | docker login`, it reads what the last one printed.
		if gap := s.text[done:start]; word == "&&" || strings.ContainsAny(gap, "|;\n") && at(s.text, done-1) != '\\' {
			printed := current.printed
			current = command{}
			if strings.Contains(gap, "|") {
				current.input = printed
			}
		}

		done = max(end, s.argument(&current, start, end))
		current.previous = word
		if current.readsSecret && current.input.text != "" {
			done = max(done, s.addLiteral(current.input, Password, Likely))
			current.input = literal{}
		}
	}
}

// argument reads the word at text[start:end], and returns the end of any value that it took.
func (s *scanner) argument(c *command, start, end int) int {
	word := s.text[start:end]
	next := func() literal { return s.literalAt(skip(s.text, end, isBlank), "") }
	// flagValue reads the value in -p V, --flag V, --flag=V or -pV.
	flagValue := func() literal {
		switch {
		case len(word) == 2 || word == "-su" || strings.HasPrefix(word, "--") && !strings.Contains(word, "="):
			return next()
		case word[1] == '-':
			return s.literalAt(start+strings.IndexByte(word, '=')+1, "")
		}
		return s.literalAt(start+2, "")
	}
	flag, _, _ := strings.Cut(word, "=")

	isOperand := word[0] != '-' && word != `\`
	if c.echoes && start > c.printed.end() && isOperand {
		c.printed = s.literalAt(start, "|")
	}

	switch isPasswordFlag := c.passwordFlag != "" && strings.HasPrefix(word, c.passwordFlag); {
	case word == "<<<":
		c.input = next()
	case isPasswordFlag && (len(word) > 2 || !c.attached):
		value := flagValue()
		c.passwordFlag = "" // In `sshpass -p V ssh -p 2222`, the second -p gives a port.
		if !strings.HasPrefix(value.text, "-") {
			return s.addLiteral(value, Password, Likely)
		}
	case c.web && (strings.HasPrefix(word, "-u") || wordlist.Has("-U -su --user --proxy-user -a --auth", flag)):
		value := s.readToEnd(flagValue())
		if at(s.text, value.end()) == ':' {
			value.text += ":"
		}
		s.addUserInfo(value.start, value.text)
		return value.end()
	case c.web && wordlist.Has("-b --cookie", flag):
		return s.addCookies(skip(s.text, start+len(flag)+1, isBlank))
	case wordlist.Has("-u -U -D --user --username", word):
		c.namedUser = true
		return s.passwordAfterUser(next())
	case c.namedUser && wordlist.Has("-p -P -w", word):
		// With a colon or a slash, the value is a port mapping or a folder.
		if value := next(); looksLikePassword(value.text) && !strings.ContainsAny(value.text, ":/") {
			return s.addLiteral(value, Password, Possible)
		}
	case strings.HasPrefix(word, "pass:") && len(word) > len("pass:"): // As in openssl -passin pass:V.
		return s.addLiteral(s.literalAt(start+len("pass:"), ""), Password, Likely)
	case strings.HasPrefix(word, "/p:") && c.signsIn:
		return s.addLiteral(s.literalAt(start+len("/p:"), ""), Password, Possible)
	case c.expectsCredential() && standsOut(s.literalAt(start, "").text):
		return s.addLiteral(s.literalAt(start, ""), Password, Possible)
	default:
		c.learnFrom(word)
	}
	return end
}

// expectsCredential reports whether the next word stands where the command may take a credential.
func (c *command) expectsCredential() bool {
	if c.namedUser && wordlist.Has("-a -A -X -W -k -s", c.previous) {
		return true
	}
	// The value of a long flag is left to that flag's name.
	const otherValues = "-u -U -h -H -d -l -n -o -i -in -out -alias"
	return c.signsIn && !strings.HasPrefix(c.previous, "--") && !wordlist.Has(otherValues, c.previous)
}

// passwordAfterUser takes what follows a separator in a user's name, unless it could be a group or a second name.
func (s *scanner) passwordAfterUser(user literal) int {
	// The forms are `smbclient -U user%V`, `etcdctl --user root:V` and `lftp -u user,V`.
	i := strings.IndexAny(user.text, "%:,")
	if i < 0 || strings.Contains(user.text, "://") {
		return 0
	}

	password := literal{text: user.text[i+1:], start: user.start + i + 1, ends: user.ends}
	if user.text[i] != '%' && !looksLikePassword(password.text) {
		return 0
	}
	return s.addLiteral(password, Password, Possible)
}

// learnFrom records what a program's name or a flag says about the rest of the command.
func (c *command) learnFrom(word string) {
	program := word[strings.LastIndexAny(word, "(\"'`")+1:]
	if _, name, found := strings.Cut(program, "bin/"); found {
		program = name
	}

	const signingIn = `htpasswd htdigest add_user change_password authenticate_user adduser useradd usermod chpasswd
		smbpasswd mosquitto_passwd wpa_passphrase passwd ldapsearch ldapadd ldapmodify ldappasswd snmpwalk snmpget
		sqlcmd bcp ipmitool keytool enc mc xfreerdp rdesktop cmdkey psexec plink nmcli rar unrar dscl vncpasswd
		add-generic-password add-internet-password create-keychain add-authtoken set-password AUTH IDENTIFIED`
	isWindowsUser := strings.HasPrefix(word, "/u:") || strings.HasPrefix(word, "/user:") || c.previous+word == "netuser"
	c.signsIn = c.signsIn || isWindowsUser || wordlist.Has(signingIn, program)

	switch program {
	case "echo", "printf":
		c.echoes = true
	case "curl", "wget", "http", "https":
		c.web = true
	case "mysql", "mysqldump", "mysqladmin", "mariadb", "mariadb-dump", "7z":
		c.passwordFlag = "-p"
		c.attached = true
	case "sshpass", "unlock-keychain", "mongo", "mongosh", "mongodump", "mongorestore":
		c.passwordFlag = "-p"
	case "redis-cli":
		c.passwordFlag = "-a"
	case "ssh-keygen":
		c.passwordFlag = "-N"
	case "nuget":
		c.passwordFlag = "-k"
	case "zip", "unzip":
		c.passwordFlag = "-P"
	case "login":
		c.passwordFlag = "-p"
		c.readsSecret = true
	case "chpasswd", "passwd", "kinit", "secret", "--with-token", "--password-stdin", "--passphrase-fd":
		c.readsSecret = true
	case "sudo":
		c.elevates = true
	case "-S":
		c.readsSecret = c.readsSecret || c.elevates
	}
}
