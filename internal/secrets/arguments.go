package secrets

import "strings"

// command is what the words of a command line have shown so far.
type command struct {
	passwordFlag string  // the short flag that takes a password in this program
	attached     bool    // that flag takes it only without a space
	web          bool    // -u takes user:password
	namedUser    bool    // a flag has named a user, so another may give the password
	echoes       bool    // it prints its arguments
	printed      literal // the last of them
	input        literal // what it is given to read
	elevates     bool    // sudo, whose -S reads a password
	readsSecret  bool
}

// arguments finds credentials that only their place in a command line gives away. It reads words rather than shell
// syntax, since the line may be cut short or stand in prose.
func (s *scanner) arguments() {
	var current command
	done := 0
	for start, end := range runs(s.text, func(c byte) bool { return !isSpace(c) && !oneOf(c, "|;") }) {
		if start < done {
			continue
		}

		word := s.text[start:end]
		if gap := s.text[done:start]; word == "&&" || strings.ContainsAny(gap, "|;\n") && at(s.text, done-1) != '\\' {
			next := command{}
			if strings.Contains(gap, "|") {
				next.input = current.printed
			}
			current = next
		}

		done = max(end, s.argument(&current, start, end))
		if current.readsSecret && current.input.text != "" {
			done = max(done, s.addLiteral(current.input, Password, grade(current.input.text, Password)))
			current.input = literal{}
		}
	}
}

// argument reads the word at text[start:end], and returns the end of any value that it took.
func (s *scanner) argument(c *command, start, end int) int {
	word := s.text[start:end]
	next := func() literal { return s.literalAt(skip(s.text, end, isBlank), "") }
	flagValue := func() literal {
		switch {
		case len(word) == 2 || strings.HasPrefix(word, "--") && !strings.Contains(word, "="):
			return next()
		case word[1] == '-':
			return s.literalAt(start+strings.IndexByte(word, '=')+1, "")
		}
		return s.literalAt(start+2, "")
	}
	flag, _, _ := strings.Cut(word, "=")

	if c.echoes && start > c.printed.end() && word[0] != '-' && word != `\` {
		c.printed = s.literalAt(start, "|")
	}

	switch {
	case word == "<<<":
		c.input = next()
	case c.passwordFlag != "" && strings.HasPrefix(word, c.passwordFlag) && (len(word) > 2 || !c.attached):
		value := flagValue()
		c.passwordFlag = "" // in sshpass -p V ssh -p 2222, the second is a port
		if !strings.HasPrefix(value.text, "-") {
			return s.addLiteral(value, Password, grade(value.text, Password))
		}
	case c.web && (strings.HasPrefix(word, "-u") || listed(flag, "-U -su --user --proxy-user --auth")):
		if flag == "-su" {
			word = "-u"
		}
		value := s.whole(flagValue())
		if at(s.text, value.end()) == ':' {
			value.text += ":"
		}
		s.userInfo(value.start, value.text)
		return value.end()
	case c.web && listed(flag, "-b --cookie"):
		return s.cookies(skip(s.text, start+len(flag)+1, isBlank))
	case listed(word, "-u -U -D --user --username"):
		c.namedUser = true
		return s.passwordAfterUser(next())
	case c.namedUser && listed(word, "-p -P -w"):
		if value := next(); standsOut(value.text) && !strings.ContainsAny(value.text, ":/") { // not a port or a folder
			return s.addLiteral(value, Password, min(Possible, grade(value.text, Password)))
		}
	case strings.HasPrefix(word, "pass:") && len(word) > len("pass:"): // openssl -passin pass:V
		value := s.literalAt(start+len("pass:"), "")
		return s.addLiteral(value, Password, grade(value.text, Password))
	default:
		c.notice(word)
	}
	return end
}

// passwordAfterUser takes what follows a separator in a user's name, unless it could be a group or a second name.
func (s *scanner) passwordAfterUser(user literal) int {
	i := strings.IndexAny(user.text, "%:,") // smbclient -U user%V, etcdctl --user root:V, lftp -u user,V
	if i < 0 || strings.Contains(user.text, "://") {
		return 0
	}

	password := literal{text: user.text[i+1:], start: user.start + i + 1, ends: user.ends}
	if user.text[i] != '%' && !standsOut(password.text) {
		return 0
	}
	return s.addLiteral(password, Password, min(Possible, grade(password.text, Password)))
}

// notice takes what a program's name or a flag says about the rest of the command.
func (c *command) notice(word string) {
	program := word[strings.LastIndexAny(word, "(\"'`")+1:]
	if _, name, found := strings.Cut(program, "bin/"); found {
		program = name
	}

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
