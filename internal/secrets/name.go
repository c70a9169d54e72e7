package secrets

import "strings"

// strength is how much a name says about its value.
type strength int

const (
	unrelated strength = iota
	ambiguous          // key, auth, session: only a generated value counts
	token              // token, api_key: a lexer has tokens too, so a plain word does not count
	password           // password, secret: any value counts
)

// name is what an identifier, flag or header says about its value.
type name struct {
	strength strength
	last     string // its last word, in lower case
	unsure   bool   // it often names something else, and counts only for its place or spelling
	variable bool   // spelt as an environment variable or a flag
}

func (n name) kind() Kind {
	if n.strength == password && n.last != "secret" {
		return Password
	}
	return Token
}

// classify reads a name word by word, so that DB_PASSWORD_PROD names a credential and DB_PASSWORD_FILE does not.
func classify(identifier string) name {
	if len(identifier) > 100 {
		return name{}
	}

	n := name{variable: !has(identifier, isLower) || strings.HasPrefix(identifier, "-")}
	trailing := 0
	for piece := range pieces(identifier) {
		word := strings.ToLower(piece)
		switch said := wordStrength(word, n.last, n.variable); {
		case said != unrelated && (said != ambiguous || n.strength == unrelated):
			n.strength = said
			trailing = 0
		case n.strength != unrelated && describes(word):
			n.strength = unrelated
		case n.strength != unrelated && said == unrelated && !isDigit(word[0]) && !listed(word, "value base data"):
			trailing++
		}
		n.last = word
	}

	// Variables take qualifiers at the end; in code, a last word names something else, as in passwordField.
	if trailing > 0 && !n.variable && !isStage(n.last) {
		n.strength = min(n.strength, ambiguous)
	}
	if identifier == "PWD" || identifier == "PASS" { // the shell's folder and a test's result, more often than not
		n.strength = token
		n.variable = false
		n.unsure = true
	}
	return n
}

func wordStrength(word, previous string, variable bool) strength {
	switch word {
	case "pwd", "pw", "psw", "pswd", "psk", "passcode", "senha", "segredo", "contraseña", "contrasena", "kennwort",
		"wachtwoord", "hasło", "пароль", "密码", "パスワード", "storepass", "keypass", "requirepass", "sshpass":
		return password
	case "pass":
		if variable || previous == "" || listed(previous, "db database user admin root smtp mail ftp auth proxy") {
			return password
		}
		return token // as often a compiler's or a renderer's
	case "passe", "string", "by":
		if listed(previous+"-"+word, "de-passe secure-string identified-by") {
			return password
		}
	case "key", "chave", "clave":
		switch {
		case listed(previous, "public pub site publishable primary foreign cache sort partition idempotency gpg"):
			return unrelated
		case variable && previous != "", isKeyQualifier(previous):
			return token
		}
		return ambiguous
	case "apikey", "accesskey", "secretkey", "privatekey", "authkey", "appkey", "credential", "credentials", "creds",
		"authorization", "bearer":
		return token
	case "auth", "pat", "jwt", "sig", "signature", "session", "sessionid", "sid", "cookie", "salt", "keys", "tokens",
		"login", "seed":
		return ambiguous
	}

	// PGPASSWORD and authtoken have no break between their words.
	for _, ending := range []string{"password", "passwd", "passphrase", "passwort", "secret"} {
		if strings.HasSuffix(word, ending) {
			return password
		}
	}
	if strings.HasSuffix(word, "token") && !isBookmark(previous) {
		return token
	}
	return unrelated
}

func isKeyQualifier(word string) bool {
	return listed(word, "api access secret private account app auth client consumer encryption signing master license "+
		"licence service admin shared subscription")
}

// isBookmark reports whether the word before "token" makes it a position or a receipt, which opens nothing.
func isBookmark(word string) bool {
	return listed(word, "next prev previous page pagination continuation starting sync resume idempotency client "+
		"request lock change update cancel cancellation")
}

func isStage(word string) bool {
	return listed(word, "prod production dev development staging stage test live local old new confirmation")
}

// describes reports whether a word makes a name say something about a credential, rather than hold one.
func describes(word string) bool {
	switch word {
	case "file", "path", "dir", "url", "uri", "endpoint", "host", "port", "name", "id", "ids", "arn", "ref", "env",
		"var", "type", "kind", "format", "mode", "method", "provider", "helper", "command", "cmd", "stdin", "fd",
		"header", "prefix", "suffix", "field", "label", "prompt", "pattern", "regex", "policy", "count", "length",
		"len", "size", "limit", "max", "min", "budget", "ttl", "timeout", "expiry", "expires", "expiration",
		"lifetime", "ms", "seconds", "enabled", "disabled", "required", "error", "message", "version", "user",
		"username", "algorithm", "store", "fingerprint", "hash", "sha", "scope", "issuer", "audience", "region":
		return true
	}
	return false
}
