package secrets

import (
	"strings"

	"sentinela/internal/sys/wordlist"
)

// strength is how much a name says about its value.
type strength int

const (
	unrelated strength = iota
	ambiguous          // After key, auth or session, only a generated value counts.
	token              // After token or api_key, a plain word does not count, since a lexer has tokens too.
	password           // After password or secret, any value counts.
)

// name is what an identifier, flag or header says about its value.
type name struct {
	strength strength
	last     string // The name's last word, in lower case.
	unsure   bool   // The name often means something else, and counts only for its place or spelling.
	variable bool   // The name is spelt as an environment variable or a flag.
}

// kind returns the kind of credential that the name announces.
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

	n := name{variable: !hasAny(identifier, isLower) || strings.HasPrefix(identifier, "-")}
	trailing := 0 // Counts the words after the one that names a credential.
	for piece := range pieces(identifier) {
		word := strings.ToLower(piece)
		switch said := wordStrength(word, n.last, n.variable); {
		case said != unrelated && (said != ambiguous || n.strength == unrelated):
			n.strength = said
			trailing = 0
		case n.strength == unrelated: // No word has named a credential yet.
		case wordlist.Has(attributes, word):
			n.strength = unrelated
		case said == unrelated && !isDigit(word[0]) && !wordlist.Has("value base data", word):
			trailing++
		}
		n.last = word
	}

	// Variables take qualifiers at the end; in code, a last word names something else, as in passwordField.
	if trailing > 0 && !n.variable && !wordlist.Has(stages, n.last) {
		n.strength = min(n.strength, ambiguous)
	}
	// More often than not, these are the shell's folder and a test's result.
	if identifier == "PWD" || identifier == "PASS" {
		n.strength = token
		n.variable = false
		n.unsure = true
	}
	return n
}

// wordStrength returns what one word of a name says, given the word before it and whether the name is spelt as a
// variable. It knows the word for a password in several languages.
func wordStrength(word, previous string, variable bool) strength {
	switch word {
	case "pwd", "pw", "psw", "pswd", "psk", "passcode", "senha", "segredo", "contraseña", "contrasena", "kennwort",
		"wachtwoord", "hasło", "пароль", "密码", "パスワード", "storepass", "keypass", "requirepass", "sshpass", "parola",
		"lösenord", "salasana", "şifre", "heslo", "jelszó", "mdp", "密碼", "비밀번호", "rootpw", "bindpw", "masterauth":
		return password
	case "pass":
		const accounts = "db database user admin root smtp mail ftp auth proxy"
		if variable || previous == "" || wordlist.Has(accounts, previous) {
			return password
		}
		return token // The word is as often a compiler's or a renderer's pass.
	case "passe", "string", "by":
		if wordlist.Has("de-passe secure-string identified-by", previous+"-"+word) {
			return password
		}
	case "key", "chave", "clave":
		switch {
		case wordlist.Has("public pub site publishable primary foreign cache sort partition idempotency gpg", previous):
			return unrelated
		case variable && previous != "", wordlist.Has(keyQualifiers, previous):
			return token
		}
		return ambiguous
	case "apikey", "accesskey", "secretkey", "privatekey", "authkey", "appkey", "credential", "credentials", "creds",
		"authorization", "bearer":
		return token
	case "auth", "pat", "jwt", "sig", "signature", "session", "sessionid", "sid", "cookie", "salt", "keys", "tokens",
		"login", "seed", "api", "schlüssel", "clé", "chiave", "jeton", "hmac", "license", "pepper":
		return ambiguous
	}

	// PGPASSWORD and authtoken have no break between their words.
	for _, ending := range []string{"password", "passwd", "passphrase", "passwort", "secret"} {
		if strings.HasSuffix(word, ending) {
			return password
		}
	}
	if strings.HasSuffix(word, "token") && !wordlist.Has(bookmarks, previous) {
		return token
	}
	return unrelated
}

// keyQualifiers make a credential of the "key" that follows them, as in apiKey.
const keyQualifiers = `api access secret private account app auth client consumer encryption signing master license
	licence service admin shared subscription`

// bookmarks make the "token" that follows them a position or a receipt, which grants no access, as in nextToken.
const bookmarks = `next prev previous page pagination continuation starting sync resume idempotency client request lock
	change update cancel cancellation`

// stages only say which of several credentials is meant, as in passwordProd.
const stages = "prod production dev development staging stage test live local old new confirmation"

// attributes make a name describe a credential rather than hold one, as in TOKEN_URL.
const attributes = `file path dir url uri endpoint host port name id ids arn ref env var type kind format mode
	method provider helper command cmd stdin fd header prefix suffix field label prompt pattern regex policy count
	length len size limit max min budget ttl timeout expiry expires expiration lifetime ms seconds enabled disabled
	required error message version user username algorithm store fingerprint hash sha scope issuer audience region`
