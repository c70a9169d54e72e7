package secrets

import (
	"slices"
	"strings"
)

// binding is the syntax that connects a value to its name. The stronger it is, the less the value itself has to look
// like a credential.
type binding int

const (
	assigned binding = iota // NAME=V, "name": "V" or <name>V, where nothing but the value can stand.
	labelled                // name: V or name = V up to the end of the line, which may also be code.
	nearby                  // name V, name is V or ("name", "V"), which is mostly prose or code.
	paired                  // The second string of a call, as in login("user", "V").
)

// judge says how sure it is that a value which is bound to this name is a credential.
func (n name) judge(value literal, bound binding) Confidence {
	if !n.accepts(value, bound) {
		return none
	}

	confidence := grade(value.text, n.kind())
	if n.strength == ambiguous || n.unsure {
		return min(confidence, Possible)
	}
	return confidence
}

// accepts reports whether a value could be this name's credential. The less the name and the binding say, the more the
// value itself must look like one.
func (n name) accepts(value literal, bound binding) bool {
	text := value.text
	oneWord := !hasAny(text, isSpace)
	generated := oneWord && len(text) >= 16 && looksGenerated(text)
	isPIN := len(text) >= 6 && all(text, isDigit)

	switch {
	case bound == paired:
		return looksLikePassword(text)
	case n.strength == ambiguous && n.last == "clave" && standsOut(text):
		return true
	case n.strength == ambiguous:
		return generated && all(text, func(c byte) bool { return isBase64(c) || isTokenChar(c) || c == '%' })
	case n.valueIsCode(value, bound):
		return false
	case generated || looksLikePassword(text):
		return true
	case bound == nearby && value.quoted && n.strength == password: // As in: the passphrase is "Tiger42 on the hill".
		return slices.ContainsFunc(strings.Fields(text), looksLikePassword) || isPIN
	case bound == nearby:
		return n.strength == password && isPIN
	case n.strength == password:
		return !all(text, isDigit) || len(text) >= 4
	case bound == labelled && (n.last == "token" || n.unsure):
		return len(text) >= 12 && !n.unsure
	}
	return oneWord && len(text) >= 8
}

// valueIsCode reports whether the value is an expression or another name, rather than data.
func (n name) valueIsCode(value literal, bound binding) bool {
	text := value.text
	other := name{}
	if all(text, isIdentifier) {
		other = classify(text)
	}

	switch {
	case value.quoted: // In TOKEN_KEY = "access_token", the value is the name of a credential.
		namesCredential := other.strength != unrelated && strings.Contains(text, "_") && isOnlyWords(text)
		return n.strength == token && namesCredential
	case bound == assigned && n.variable: // NAME=V comes from a shell or a .env file, where a bare word is data.
		return false
	case isCode(text):
		return bound != assigned || !looksLikePassword(strings.ReplaceAll(text, ".", ""))
	}
	return other.last == n.last // As in password=db_password, or PrivateKey: rsaPrivateKey.
}
