package secrets

import "strings"

// tokens finds the words that are credentials wherever they stand.
func (s *scanner) tokens() {
	done := 0
	for start, end := range runs(s.text, isTokenChar) {
		if end-start >= 12 && start >= done {
			done = s.token(start, end)
		}
	}

	const secretKeyLength = 40 // of S3 and its imitators; it has no prefix, and may hold a slash
	for start, end := range runs(s.text, func(c byte) bool { return !isSpace(c) && !isQuote(c) }) {
		word := s.text[start:end]
		if len(word) == secretKeyLength && all(word, isBase64) && looksGenerated(word) && isRandomThroughout(word) {
			s.add(start, end, Token, Possible)
		}
	}
}

// token judges the word at text[start:end], and returns where the scan goes on.
func (s *scanner) token(start, end int) int {
	text := s.text
	if at(text, start-1) == '\\' && oneOf(text[start], "nrt") {
		start++
	}
	word := strings.TrimRight(text[start:end], ".")
	before := at(text, start-1)
	after := at(text, end)

	// Base64 has no _ or -, so a word with one is not a chance part of some encoded data.
	inData := !strings.ContainsAny(word, "_-") && (before == '+' || oneOf(after, "+="))
	inPath := oneOf(before, `/\%`) || after == '/' && !strings.Contains(word, "_")
	afterID := before == ':' && start > 8 && all(text[start-8:start-1], isDigit) // 123456789:V

	confidence := issuedToken(word)
	switch {
	case inData:
		confidence = min(confidence, Possible)
	case confidence == none && after != '(' && (!inPath || afterID):
		confidence = unknownToken(word)
	}
	if confidence == none {
		return end
	}

	end = start + len(word)
	if oneOf(at(text, end), "+=") || at(text, end) == '/' && !afterID { // a body in base64
		end = skip(text, end, func(c byte) bool { return isBase64(c) || c == '_' || c == '-' })
	}
	s.add(start, end, Token, confidence)
	return end
}

// issuerPrefixes make a finding certain. A token with any other prefix is still found, by unknownToken.
const issuerPrefixes = "sk- sk_live_ sk_test_ rk_live_ rk_test_ whsec_ ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- " +
	"xoxa- xoxb- xoxe- xoxp- xoxr- xoxs- xapp- AIza ya29. GOCSPX- npm_ pypi- hf_ SG. AGE-SECRET-KEY- " +
	"PMAK- dapi gsk_ xai- pplx- nvapi- dop_v1_ shpat_ lin_api_ sb_secret_ dckr_pat_ glsa_ hvs. tskey- ATATT"

func issuedToken(word string) Confidence {
	if len(word) == 20 && listed(word[:4], "AKIA ASIA") && all(word, isAlnum) && !has(word, isLower) {
		if isSample(word) {
			return Possible
		}
		return Certain
	}
	if strings.HasPrefix(word, "eyJ") && strings.Count(word, ".") >= 2 {
		return Possible // JSON Web Tokens are mostly short-lived, public or test data
	}

	for prefix := range strings.SplitSeq(issuerPrefixes, " ") {
		body, found := strings.CutPrefix(word, prefix)
		switch {
		case !found || len(body) < 10 || isPlain(body) || isPlaceholder(body):
		case len(body) >= 20 && looksGenerated(body) && !isSample(word):
			return Certain
		case longestRun(body) >= 10 || looksGenerated(body):
			return Possible
		}
	}
	return none
}

func longestRun(word string) (longest int) {
	for start, end := range runs(word, isAlnum) {
		longest = max(longest, end-start)
	}
	return longest
}

// unknownToken recognises the form that issuers share: a short prefix, then a long random body.
func unknownToken(word string) Confidence {
	const (
		minBody   = 20
		maxPrefix = 24
		maxLength = 2000
	)

	bodyStart := -1
	for start, end := range runs(word, isAlnum) {
		// A dash or an underscore can come early in a random body, so a short part that is no word starts it too.
		part := word[start:end]
		if len(part) >= 14 || start > 0 && has(part, isUpper) && has(part, isLower) && !mostlyWords(part) {
			bodyStart = start
			break
		}
	}
	if bodyStart < 0 || bodyStart > maxPrefix || len(word)-bodyStart < minBody {
		return none
	}
	if len(word) > maxLength || word[0] == '-' {
		return none
	}

	prefix := word[:bodyStart]
	body := word[bodyStart:]
	if isSelector(word) || hasExtension(body) || mostlyWords(body) || !has(body, isLetter) {
		return none
	}

	mixed := has(body, isUpper) && has(body, isLower) && !all(body, isHex) && looksGenerated(body)
	switch said := prefixSays(prefix); {
	case said == saysPublic:
		return none
	case said == saysSecret && mixed && len(body) >= 24 && !isSample(word):
		return Likely
	case said == saysSecret:
		return Possible
	case prefix == "" && (len(body) < 32 || !has(body, isDigit) || isEncodedLine(body)):
		return none
	case mixed && isRandomThroughout(body):
		return Possible
	case said == saysIssuer && len(body) >= 32 && has(body, isDigit):
		return Possible
	}
	return none
}

// isRandomThroughout is stricter than looksGenerated, for a word with nothing else to say that it is a credential.
func isRandomThroughout(body string) bool {
	var upper, lower int
	for _, c := range []byte(body) {
		if isUpper(c) {
			upper++
		} else if isLower(c) {
			lower++
		}
	}
	return min(upper, lower)*7 >= len(body) && !strings.Contains(body, "AAA")
}

// isEncodedLine reports whether a word is as long as a line of a certificate or of a mail attachment.
func isEncodedLine(word string) bool { return len(word) == 64 || len(word) == 76 }

func hasExtension(word string) bool {
	dot := strings.LastIndexByte(word, '.')
	return dot >= 0 && len(word)-dot <= 6
}

type prefixMeaning int

const (
	saysNothing prefixMeaning = iota
	saysPublic                // a digest or an identifier: sha512-, pk_, msg_
	saysIssuer                // a name and an underscore, which a hexadecimal body needs to differ from a digest
	saysSecret                // sk_, acme_api_, shpat_
)

func prefixSays(prefix string) prefixMeaning {
	said := saysNothing
	if len(prefix) > 2 && isLower(prefix[0]) && strings.HasSuffix(prefix, "_") {
		said = saysIssuer
	}

	for piece := range pieces(prefix) {
		switch word := strings.ToLower(piece); {
		case listed(word, "sha md hash digest commit rev build cache tmp temp"),
			listed(word, "pk pub public id msg toolu req call price prod"):
			return saysPublic
		case listed(word, "sk api key secret token live"), strings.HasSuffix(word, "pat"):
			said = saysSecret
		}
	}
	return said
}
