package secrets

import "strings"

// privateKeys finds armoured private keys. A first line alone, as in code that parses keys, is none.
func (s *scanner) privateKeys() {
	const begin = "-----BEGIN "

	for done := 0; ; {
		found := strings.Index(s.text[done:], begin)
		if found < 0 {
			return
		}

		start := done + found
		done = skip(s.text, start+len(begin), func(c byte) bool { return isUpper(c) || isDigit(c) || c == ' ' })
		if !strings.Contains(s.text[start:done], "PRIVATE KEY") {
			continue
		}

		body := s.text[done:]
		if next := strings.Index(body, begin); next >= 0 {
			body = body[:next]
		}
		length, confidence := keyBody(body)
		s.add(start, done+length, PrivateKey, confidence)
	}
}

// keyBody measures what follows a key's first line: to its last line, or as far as the encoded text goes if it was cut.
func keyBody(body string) (length int, confidence Confidence) {
	const maxGap = 120 // room for headers such as DEK-Info, and for the quotes and indentation of source code

	for start, end := range runs(body, isBase64) {
		line := body[start:end]
		switch {
		case start-length > maxGap:
			return length, confidence
		case line == "END" && at(body, start-1) == '-':
			label := skip(body, end, func(c byte) bool { return isUpper(c) || isDigit(c) || c == ' ' })
			return skip(body, label, func(c byte) bool { return c == '-' }), confidence
		case len(line) >= 40 && looksGenerated(line):
			confidence = Certain
			length = end
		case len(line) >= 16 && !isPlain(line):
			confidence = max(confidence, Possible)
			length = end
		}
	}
	return length, confidence
}

// tokens finds the words that are credentials wherever they stand.
func (s *scanner) tokens() {
	for start, end := range runs(s.text, isTokenChar) {
		if end-start < 16 {
			continue
		}
		if at(s.text, start-1) == '\\' && oneOf(s.text[start], "nrt") {
			start++
		}

		word := strings.TrimRight(s.text[start:end], ".")
		before := at(s.text, start-1)
		confidence := issuedToken(word)
		if confidence == none && !oneOf(before, "/+\\%") && !oneOf(at(s.text, end), "/+=(") {
			confidence = unknownToken(word)
		}
		if confidence == Certain && (before == '+' || at(s.text, end) == '+') {
			continue // a chance match inside base64
		}
		s.add(start, start+len(word), Token, confidence)
	}
}

// issuerPrefixes make a finding certain. A token with any other prefix is still found, by unknownToken.
const issuerPrefixes = "sk- sk_live_ sk_test_ rk_live_ rk_test_ whsec_ ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- " +
	"xoxa- xoxb- xoxe- xoxp- xoxr- xoxs- xapp- AIza ya29. GOCSPX- npm_ pypi- hf_ SG. AGE-SECRET-KEY-"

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
		case longestRun(body) >= 12:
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
		maxLength = 400
	)

	bodyStart := -1
	for start, end := range runs(word, isAlnum) {
		if end-start >= 14 {
			bodyStart = start
			break
		}
	}
	if bodyStart < 0 || bodyStart > maxPrefix || len(word)-bodyStart < minBody || len(word) > maxLength || word[0] == '-' {
		return none
	}

	prefix := word[:bodyStart]
	body := word[bodyStart:]
	if isSelector(word) || !has(body, isDigit) || !looksGenerated(body) || hasExtension(body) {
		return none
	}

	mixed := has(body, isUpper) && has(body, isLower) && !all(body, isHex)
	switch said := prefixSays(prefix); {
	case said == saysPublic:
		return none
	case said == saysSecret && mixed && len(body) >= 24 && !isSample(word):
		return Likely
	case said == saysSecret:
		return Possible
	case prefix == "" && mixed && len(body) >= 32 && len(body) <= 60 && isRandomThroughout(body):
		return Possible
	case prefix != "" && mixed && isRandomThroughout(body):
		return Possible
	case said == saysIssuer && len(body) >= 32:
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
	return min(upper, lower)*5 >= len(body) && !strings.Contains(body, "AAA")
}

func hasExtension(word string) bool {
	dot := strings.LastIndexByte(word, '.')
	return dot >= 0 && len(word)-dot <= 6
}

type prefixMeaning int

const (
	saysNothing prefixMeaning = iota
	saysPublic                // a digest or an identifier: sha512-, pk_, msg_
	saysIssuer                // an abbreviation and an underscore, which a hexadecimal body needs to differ from a digest
	saysSecret                // sk_, acme_api_, shpat_
)

func prefixSays(prefix string) prefixMeaning {
	said := saysNothing
	if first, _, found := strings.Cut(prefix, "_"); found && len(first) >= 2 && len(first) <= 5 && all(first, isLower) {
		said = saysIssuer
	}

	for piece := range pieces(prefix) {
		switch word := strings.ToLower(piece); {
		case listed(word, "sha md pk pub public id msg toolu req call price prod cus acct hash rev tmp temp test"):
			return saysPublic
		case listed(word, "sk api key secret token live"), strings.HasSuffix(word, "pat"):
			said = saysSecret
		}
	}
	return said
}

// urls finds what precedes the @ of an address, and the random end of a webhook's path.
func (s *scanner) urls() {
	for done := 0; ; {
		found := strings.Index(s.text[done:], "://")
		if found < 0 {
			return
		}

		start := done + found + len("://")
		done = skip(s.text, start, func(c byte) bool { return !isSpace(c) && !isQuote(c) && !oneOf(c, "/?") })
		if last := strings.LastIndexByte(s.text[start:done], '@'); last >= 0 {
			s.userInfo(start, s.text[start:start+last])
		}
		s.webhook(start)
	}
}

// userInfo judges user:password. A token may stand in either place: V@host, V:x-oauth-basic@host, curl -u V:.
func (s *scanner) userInfo(start int, info string) {
	user, secret, paired := strings.Cut(info, ":")
	if strings.HasPrefix(info, "${") && !strings.Contains(user, "}") { // ${USER:-me}
		return
	}

	alone := len(secret) <= 1 || secret == "x-oauth-basic"
	if alone && (len(user) >= 12 && standsOut(user) || paired && standsOut(user)) {
		s.add(start, start+len(user), Token, min(Possible, grade(user, Token)))
	}
	if !alone {
		s.add(start+len(user)+1, start+len(info), Password, grade(secret, Password))
	}
}

func (s *scanner) webhook(start int) {
	ahead := s.text[:min(len(s.text), start+2*maxLookahead)]
	address := ahead[start:skip(ahead, start, func(c byte) bool { return isTokenChar(c) || c == '/' })]
	if !strings.HasPrefix(address, "hooks.") && !strings.Contains(address, "/webhook") {
		return
	}

	last := strings.LastIndexByte(address, '/') + 1
	if len(address)-last >= 16 && standsOut(address[last:]) {
		s.add(start+last, start+len(address), Token, grade(address[last:], Token))
	}
}
