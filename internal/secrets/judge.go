package secrets

import (
	"slices"
	"strings"
)

// link is how a value is tied to its name.
type link int

const (
	assigned  link = iota // NAME=V, "name": "V", <name>V: nothing but the value can stand there
	labelled              // name: V or name = V to the end of the line, which may also be code
	mentioned             // name V, name is V, ("name", "V"): mostly prose or code
	paired                // login("user", "V")
)

// judge says how sure it is that the value tied to this name is a credential.
func (n name) judge(value literal, tie link) Confidence {
	if !n.accepts(value, tie) {
		return none
	}

	confidence := grade(value.text, n.kind())
	if n.strength == ambiguous || n.unsure {
		return min(confidence, Possible)
	}
	return confidence
}

// accepts reports whether a value could be this name's credential. The less the name and the tie say, the more the
// value must.
func (n name) accepts(value literal, tie link) bool {
	text := value.text
	oneWord := !has(text, isSpace)
	generated := oneWord && len(text) >= 16 && looksGenerated(text)

	switch {
	case tie == paired:
		return standsOut(text)
	case n.strength == ambiguous:
		return generated && all(text, func(c byte) bool { return isBase64(c) || isTokenChar(c) || c == '%' })
	case n.seesCode(value, tie):
		return false
	case generated || standsOut(text):
		return true
	case tie == mentioned && value.quoted && n.strength == password: // the passphrase is "Tiger42 on the hill"
		return slices.ContainsFunc(strings.Fields(text), standsOut) || len(text) >= 6 && all(text, isDigit)
	case tie == mentioned:
		return n.strength == password && len(text) >= 6 && all(text, isDigit)
	case n.strength == password:
		return !all(text, isDigit) || len(text) >= 4
	case tie == labelled && (n.last == "token" || n.unsure):
		return len(text) >= 12 && !n.unsure
	}
	return oneWord && len(text) >= 8
}

// seesCode reports whether the value is an expression or another name, rather than data.
func (n name) seesCode(value literal, tie link) bool {
	text := value.text
	other := name{}
	if all(text, isIdentifier) {
		other = classify(text)
	}

	switch {
	case value.quoted: // TOKEN_KEY = "access_token"
		return n.strength == token && other.strength != unrelated && strings.Contains(text, "_") && isPlain(text)
	case tie == assigned && n.variable: // NAME=V is the shell's, or a .env file's
		return false
	case isCode(text):
		return tie != assigned || !standsOut(strings.ReplaceAll(text, ".", ""))
	}
	return other.last == n.last // password=db_password, PrivateKey: rsaPrivateKey
}
