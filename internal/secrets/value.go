package secrets

import (
	"slices"
	"strings"

	"sentinela/internal/sys/wordlist"
)

// grade says how sure it is, from the value alone, that a value in a credential's place is a real credential.
func grade(value string, kind Kind) Confidence {
	shortest := 20
	if kind == Password {
		shortest = 10
	}

	switch {
	case len(value) < 3 || isReference(value) || isPlaceholder(value):
		return none
	case wordlist.Has("base64 base64url latin1", value): // As in Buffer.from(password, 'base64').
		return none
	case len(value) < shortest || !looksGenerated(value) || isSample(value),
		strings.ContainsAny(value, " \t\\[(") || isSelector(value): // A pattern or an expression can look random too.
		return Possible
	}
	return Likely
}

// isReference reports whether a value only says where the credential is: $TOKEN, {{ token }}, %s, op://vault/item.
func isReference(value string) bool {
	if name, found := strings.CutPrefix(value, "$"); found {
		variable := name[:skip(name, 0, isIdentifier)]
		// $TOKEN and $token are variables, but $ecret42 is more likely a password.
		if variable != "" && (!hasAny(variable, isLower) || !hasAny(name, isDigit)) {
			return true
		}
	}

	for _, opening := range []string{"${", "$(", "{{", "#{", "%(", "<%"} {
		if i := strings.Index(value, opening); i == 0 || i > 0 && strings.ContainsAny(value[i:], ")}>") {
			return true
		}
	}
	// A template marks a blank at both ends, as in <token>, %TOKEN% or __TOKEN__.
	isBlankToFill := wordlist.Has("{} <> [] %% @@ __", string([]byte{at(value, 0), at(value, len(value)-1)}))
	isTemplate := isBlankToFill || at(value, 0) == '%' && len(value) <= 4 // A format verb such as %s counts too.
	return isTemplate || strings.HasPrefix(value, Mask) || isLocation(value)
}

// isLocation reports whether a value is a path or an address. A random value in base64 can start with a slash too.
func isLocation(value string) bool {
	startsWith := func(start string) bool { return strings.HasPrefix(value, start) }
	hasMark := slices.ContainsFunc([]string{"./", "../", "~/", "arn:", "env:", "file:"}, startsWith)
	return hasMark || strings.Contains(value, "://") || startsWith("/") && !looksGenerated(value)
}

// isPlaceholder reports whether a value is a blank to fill in, or a keyword: your-key-here, xxxx, null.
func isPlaceholder(value string) bool {
	const keywords = `true false yes off null nil none undefined string str bool boolean int number any bytes required
		optional include omit same-origin inherit read write redacted todo`

	lower := strings.ToLower(value)
	isElided := strings.HasSuffix(value, "...") || strings.HasSuffix(value, "…")
	if wordlist.Has(keywords, lower) || strings.Trim(lower, "x*.-_•…") == "" || isElided {
		return true
	}
	return isOnlyWords(value) && hasPiece(value, "your here placeholder xxx xxxx seu sua aqui")
}

// IsSample reports whether a credential was evidently made up, or is a program's well-known default.
func IsSample(credential string) bool {
	const defaults = "postgres mysql redis root admin guest user pass dev local minioadmin"
	return wordlist.Has(defaults, strings.ToLower(credential)) || hasSampleMark(credential)
}

// isSample reports whether a value that may have a credential's form was evidently made up.
func isSample(value string) bool {
	// A value with few distinct characters, such as abababababab, was typed rather than generated.
	sorted := []byte(value)
	slices.Sort(sorted)
	distinct := len(slices.Compact(sorted))
	return hasSampleMark(value) || distinct < min(10, len(value)*2/3)
}

func hasSampleMark(value string) bool {
	const marks = "example sample dummy fake test mock change secret passw xxxxx 00000 12345 abcde deadbeef"

	lower := strings.ToLower(value)
	return slices.ContainsFunc(strings.Fields(marks), func(mark string) bool { return strings.Contains(lower, mark) })
}

// looksGenerated tells random text from words. Random text is long hexadecimal, or changes between upper case, lower
// case and digits every few characters.
func looksGenerated(value string) bool {
	if digits := strings.ReplaceAll(value, "-", ""); len(digits) >= 16 && all(digits, isHex) {
		return hasAny(digits, isLetter) && hasAny(digits, isDigit)
	}
	return changesEvery(6, value) && !mostlyWords(value)
}

// MayBeKey reports whether a word in a file of secrets may be a random key, whatever its name. A word such as
// eu-west-1-uploads may not.
func MayBeKey(word string) bool {
	return len(word) >= 16 && hasAny(word, isDigit) && changesEvery(5, word)
}

// changesEvery reports whether a value goes from one of its [pieces] to the next at least every n characters.
func changesEvery(n int, value string) bool {
	var changes, length int
	for piece := range pieces(value) {
		changes++
		length += len(piece)
	}
	for range runs(value, isAlnum) { // A piece after a separator is no change, as in a.b.c or 2026-01-31.
		changes--
	}
	return length >= 6 && changes*n >= length
}

// mostlyWords reports whether at least half of a value's letters and digits form words that can be pronounced.
func mostlyWords(value string) bool {
	var length, inWords int
	for piece := range pieces(value) {
		length += len(piece)
		if isWord(piece) {
			// Three letters often make a word by chance, so they count for less.
			inWords += min(len(piece), 2*len(piece)-4)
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

// isOnlyWords reports whether a value consists of words, as prose, a name or a path does.
func isOnlyWords(value string) bool {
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
	selectsMember := wordlist.Has("-> :: ?.", operand[end:min(len(operand), end+2)])
	return end == 0 || oneOf(at(operand, end), "([{<.,)") || selectsMember
}

// isSelector reports whether a word is short names joined by dots, as in x25519.PrivateKey.
func isSelector(word string) bool {
	isNoName := func(part string) bool { return !all(part, isIdentifier) || len(part) >= 16 && looksGenerated(part) }
	return strings.Contains(word, ".") && !slices.ContainsFunc(strings.Split(word, "."), isNoName)
}

// looksLikePassword reports whether a word, such as hunter42, cannot be part of the prose or the code around it.
func looksLikePassword(word string) bool {
	isOneWord := len(word) >= 6 && hasAny(word, isLetter) && !hasAny(word, isSpace)
	if !isOneWord || isOnlyWords(word) || isCode(word) {
		return false
	}
	// A symbol at the very end may be the sentence's punctuation.
	return hasAny(word, isDigit) || strings.ContainsAny(word[:len(word)-1], "!@#$%") || looksGenerated(word)
}

// standsOut is a stricter [looksLikePassword], for a word whose place only hints at a credential. A path, an address, a
// version or a term such as sha256 does not stand out.
func standsOut(word string) bool {
	if len(word) < 7 || !isAlnum(word[0]) || strings.ContainsAny(word, "/:=.,\\(<{$") || !looksLikePassword(word) {
		return false
	}
	if !hasAny(word, isLower) && strings.Contains(word, "_") { // This is how a constant is spelt.
		return false
	}

	const terms = "sha base int uint float utf aes rsa ed x rfc iso http tls oauth ipv v user host node python"
	if len(word) < 16 && hasPiece(word, terms) {
		return false
	}

	// One digit is common in names, as in lib2to3.
	isWordAndNumber := longestRun(word, isDigit) > 1 && len(word) < 16 && !strings.Contains(word, "-")
	return isWordAndNumber || len(word) >= 12 && looksGenerated(word) || strings.ContainsAny(word, "!@#%")
}
