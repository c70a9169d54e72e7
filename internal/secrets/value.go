package secrets

import "strings"

// grade judges a value that stands where a credential belongs.
func grade(value string, kind Kind) Confidence {
	shortest := 20
	if kind == Password {
		shortest = 10
	}

	switch {
	case len(value) < 3 || isReference(value) || isPlaceholder(value):
		return none
	case len(value) < shortest || !looksGenerated(value) || isSample(value):
		return Possible
	case !strings.ContainsAny(value, " \t\\[(") && !isSelector(value): // a pattern or an expression is not
		return Likely
	}
	return Possible
}

// isReference reports whether a value only says where the credential is: $TOKEN, {{ token }}, %s, op://vault/item.
func isReference(value string) bool {
	if name, found := strings.CutPrefix(value, "$"); found {
		variable := name[:skip(name, 0, isIdentifier)]
		if variable != "" && (!has(variable, isLower) || !has(name, isDigit)) {
			return true
		}
	}

	for _, opening := range []string{"${", "$(", "{{", "#{", "%(", "<%"} {
		if i := strings.Index(value, opening); i == 0 || i > 0 && strings.ContainsAny(value[i:], ")}>") {
			return true
		}
	}
	switch string([]byte{at(value, 0), at(value, len(value)-1)}) {
	case "{}", "<>", "[]", "%%", "@@", "__":
		return true
	}
	return strings.HasPrefix(value, Mask) || isLocation(value) || at(value, 0) == '%' && len(value) <= 4
}

func isLocation(value string) bool {
	for _, start := range []string{"./", "../", "~/", "arn:", "env:", "file:"} {
		if strings.HasPrefix(value, start) {
			return true
		}
	}
	return strings.Contains(value, "://") || at(value, 0) == '/' && !looksGenerated(value)
}

// isPlaceholder reports whether a value is a blank to fill in, or a keyword: your-key-here, xxxx, null.
func isPlaceholder(value string) bool {
	lower := strings.ToLower(value)
	switch lower {
	case "true", "false", "yes", "off", "null", "nil", "none", "undefined", "string", "str", "bool", "boolean", "int",
		"number", "any", "bytes", "required", "optional", "include", "omit", "same-origin", "inherit", "read", "write",
		"redacted", "todo":
		return true
	}

	if strings.Trim(lower, "x*.-_•…") == "" || strings.HasSuffix(value, "...") || strings.HasSuffix(value, "…") {
		return true
	}
	if isPlain(value) {
		for word := range pieces(value) {
			if listed(strings.ToLower(word), "your here placeholder xxx xxxx seu sua aqui") {
				return true
			}
		}
	}
	return false
}

// isSample reports whether a value that may have a credential's form was evidently made up.
func isSample(value string) bool {
	lower := strings.ToLower(value)
	for _, mark := range []string{
		"example", "sample", "dummy", "fake", "test", "mock", "change", "secret", "passw", "xxxxx", "00000", "12345",
		"abcde", "deadbeef",
	} {
		if strings.Contains(lower, mark) {
			return true
		}
	}

	var seen [256]bool
	distinct := 0
	for _, c := range []byte(value) {
		if !seen[c] {
			seen[c] = true
			distinct++
		}
	}
	return distinct < min(10, len(value)*2/3)
}

// looksGenerated tells random text from words: it changes between cases and digits every few characters.
func looksGenerated(value string) bool {
	if digits := strings.ReplaceAll(value, "-", ""); len(digits) >= 16 && all(digits, isHex) {
		return has(digits, isLetter) && has(digits, isDigit)
	}

	var changes, length int
	for piece := range pieces(value) {
		changes++
		length += len(piece)
	}
	for range runs(value, isAlnum) { // a piece that follows a separator is no change, as in a.b.c or 2026-01-31
		changes--
	}
	return length >= 6 && changes*6 >= length && !mostlyWords(value)
}

func mostlyWords(value string) bool {
	var length, inWords int
	for piece := range pieces(value) {
		length += len(piece)
		if isWord(piece) {
			inWords += min(len(piece), 2*len(piece)-4) // three letters often make a word by chance
		}
	}
	return inWords*2 >= length
}

// isWord reports whether a piece of an identifier can be pronounced.
func isWord(piece string) bool {
	var vowels, consonantsInARow int
	for _, c := range []byte(piece) {
		consonantsInARow++
		switch c | 0x20 {
		case 'a', 'e', 'i', 'o', 'u', 'y':
			vowels++
			consonantsInARow = 0
		}
		if consonantsInARow > 3 {
			return false
		}
	}
	return len(piece) >= 3 && vowels*4 >= len(piece)
}

// isPlain reports whether a value is only words, as in prose, a name or a path.
func isPlain(value string) bool {
	onlyWords := all(value, func(c byte) bool { return isLetter(c) || c >= 0x80 || oneOf(c, " _-./',:") })
	return onlyWords && (len(value) < 16 || !looksGenerated(value))
}

// isCode reports whether a bare word is an expression: getToken(), cfg.Token, &token, args[1].
func isCode(word string) bool {
	operand := strings.TrimLeft(word, "&*!@:-+")
	end := skip(operand, 0, isIdentifier)
	if len(word) >= 12 && looksGenerated(word) && !isSelector(word) {
		return false
	}
	return end == 0 || oneOf(at(operand, end), "([{<.,)") || strings.HasPrefix(operand[end:], "->") ||
		strings.HasPrefix(operand[end:], "::") || strings.HasPrefix(operand[end:], "?.")
}

// isSelector reports whether a word is short names joined by dots, as in x25519.PrivateKey.
func isSelector(word string) bool {
	if !strings.Contains(word, ".") {
		return false
	}

	for part := range strings.SplitSeq(word, ".") {
		if !all(part, isIdentifier) || len(part) >= 16 && looksGenerated(part) {
			return false
		}
	}
	return true
}

// standsOut reports whether a word cannot be part of the prose or the code around it.
func standsOut(word string) bool {
	return len(word) >= 6 && has(word, isLetter) && !isPlain(word) && !isCode(word) && !has(word, isSpace) &&
		(has(word, isDigit) || strings.ContainsAny(word[:len(word)-1], "!@#$%") || looksGenerated(word))
}
