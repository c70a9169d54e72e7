package secrets

import (
	"strings"

	"sentinela/internal/sys/wordlist"
)

// findTokens finds the words that are credentials by their form, wherever they stand.
func (s *scanner) findTokens() {
	done := 0
	for start, end := range runs(s.text, isTokenChar) {
		if start < done {
			continue
		}
		// These issuers' bodies are base64, in which a slash or a plus sign may come early.
		if end-start >= 4 && wordlist.Has("ABSK glc_ fm2_ fm1a fm1r ops_", s.text[start:start+4]) {
			end = max(end, skip(s.text, start, func(c byte) bool { return isBase64(c) || c == '_' }))
			done = end
		}
		if end-start >= 12 {
			done = s.addToken(start, end)
		}
	}

	// The secret keys of S3 and its imitators have this length. They have no prefix, and may contain a slash.
	const secretKeyLength = 40
	for start, end := range runs(s.text, func(c byte) bool { return !isSpace(c) && !isQuote(c) }) {
		word := s.text[start:end]
		hasKeyForm := len(word) == secretKeyLength && all(word, isBase64)
		if hasKeyForm && looksGenerated(word) && isRandomThroughout(word) {
			s.add(start, end, Token, Possible)
		}
	}
}

// addToken judges the word at text[start:end], and returns the offset at which the scan goes on.
func (s *scanner) addToken(start, end int) int {
	text := s.text
	// In the string "key:\nghp_...", the n belongs to the escape and not to the word.
	if at(text, start-1) == '\\' && oneOf(text[start], "nrt") {
		start++
	}
	word := strings.TrimRight(text[start:end], ".")
	before := at(text, start-1)
	after := at(text, end)

	// Base64 has no _ or -, so a word with one is not a chance part of some encoded data.
	inData := !strings.ContainsAny(word, "_-") && (before == '+' || oneOf(after, "+="))
	inPath := oneOf(before, `/\%`) || after == '/' && !strings.Contains(word, "_")
	// A bot's token has the form 123456789:V.
	afterID := before == ':' && start > 8 && all(text[start-8:start-1], isDigit)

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
	// The token's body is in base64, and goes on past the end of the word.
	if oneOf(at(text, end), "+=") || at(text, end) == '/' && !afterID {
		end = skip(text, end, func(c byte) bool { return isBase64(c) || c == '_' || c == '-' })
	}
	s.add(start, end, Token, confidence)
	return end
}

// issuerPrefixes make a finding certain. A token with any other prefix is still found, by unknownToken.
const issuerPrefixes = "sk- sk_live_ sk_test_ sk_prod_ rk_live_ rk_test_ rk_prod_ whsec_ ghp_ gho_ ghu_ ghs_ ghr_ " +
	"github_pat_ glpat- glrt- glcbt- gldt- glft- glffct- glimt- glagent- gloas- glptt- glsoat- GR1348941 " +
	"xoxa- xoxb- xoxe- xoxe. xoxo- xoxp- xoxr- xoxs- xapp- AIza ya29. GOCSPX- npm_ pypi- hf_ SG. AGE-SECRET-KEY- " +
	"PMAK- dapi gsk_ xai- pplx- nvapi- dop_v1_ doo_v1_ dor_v1_ shpat_ shpca_ shppa_ shpss_ lin_api_ sb_secret_ " +
	"dckr_pat_ glsa_ glc_ hvs. hvb. tskey- ATATT ABSK bedrock-api-key- pul- xkeysib- xsmtpsib- ops_eyJ p8e- AKCp " +
	"LTAI CLOJARS_ dnkey- dp.pt. dp.st. dt0c01. EZAK EZTK FLWSECK fo1_ fm1a_ fm1r_ fm2_ fio-u- HRKU- s-s4t2 NRAK- " +
	"NRII- ntn_ pnu_ pscale_ rdme_ rubygems_ sntrys_ sntryu_ sgp_ sq0atp- sq0csp- tk-us- sm_aat_ sm_pat_ sm_sat_ " +
	"cmVmd"

// hasIssuedForm reports whether a word has the form of a token whose prefix is too short to say so alone.
func hasIssuedForm(word string) bool {
	id, body, _ := strings.Cut(word, ".")
	isAirtable := len(id) == 17 && strings.HasPrefix(id, "pat") && len(body) == 64 && all(body, isHex)
	isTwilio := len(word) == 34 && strings.HasPrefix(word, "SK") && all(word[2:], isHex)
	isMailchimp := strings.Index(word, "-us") == 32 && all(word[:32], isHex)
	isAWS := len(word) == 20 && wordlist.Has("AKIA ASIA ABIA", word[:4]) && all(word, isAlnum) && !hasAny(word, isLower)
	isOnePassword := len(word) >= 39 && len(word) <= 40 && strings.HasPrefix(word, "A3-") && word[9] == '-'
	isCloudflare := len(word) == 176 && strings.HasPrefix(word, "v1.0-")
	return isAirtable || isTwilio || isMailchimp || isAWS || isOnePassword || isCloudflare
}

// issuedToken judges a word by the formats of known issuers: [hasIssuedForm], JSON Web Tokens and [issuerPrefixes].
func issuedToken(word string) Confidence {
	isWebToken := strings.HasPrefix(word, "eyJ") && strings.Count(word, ".") >= 2
	switch isIssued := hasIssuedForm(word); {
	case isIssued && !isSample(word):
		return Certain
	case isIssued, isWebToken: // JSON Web Tokens are mostly short-lived, public or test data.
		return Possible
	}

	for prefix := range strings.SplitSeq(issuerPrefixes, " ") {
		body, found := strings.CutPrefix(word, prefix)
		switch {
		case !found || len(body) < 10:
		case isOnlyWords(body) || isPlaceholder(body): // As in sk-learn-tutorial, or ghp_xxxxxxxxxxxx.
		case len(body) >= 20 && looksGenerated(body) && !isSample(body):
			return Certain
		case longestRun(body, isAlnum) >= 10 || looksGenerated(body):
			return Possible
		}
	}
	return none
}

// publicPrefixes mark a digest or an identifier, as in sha512-, pk_ or msg_.
const publicPrefixes = `sha md hash digest commit rev build cache tmp temp
	pk pub public id msg toolu req call price prod`

// unknownToken judges a word by the form that most issuers share: a short prefix, and then a long random body.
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
		if len(part) >= 14 || start > 0 && isRandomCase(part) {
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
	isName := isSelector(word) || hasExtension(body) || mostlyWords(body)
	if isName || !hasAny(body, isLetter) {
		return none
	}

	mixed := isRandomCase(body) && !all(body, isHex) && looksGenerated(body)
	longWithDigit := len(body) >= 32 && hasAny(body, isDigit)
	// A name and an underscore tell a hexadecimal token from a digest.
	namesIssuer := len(prefix) > 2 && isLower(prefix[0]) && strings.HasSuffix(prefix, "_")
	namesPersonalToken := strings.HasSuffix(strings.ToLower(strings.TrimRight(prefix, "_-.")), "pat") // As in shpat_.
	switch {
	case hasPiece(prefix, publicPrefixes):
		return none
	case hasPiece(prefix, "sk api key secret token live pat"), namesPersonalToken:
		if mixed && len(body) >= 24 && !isSample(word) {
			return Likely
		}
		return Possible
	case prefix == "" && (!longWithDigit || isEncodedLine(body)):
		return none
	case mixed && isRandomThroughout(body), namesIssuer && longWithDigit:
		return Possible
	}
	return none
}

// isRandomCase reports whether text mixes upper and lower case without being words in camel case.
func isRandomCase(text string) bool {
	return hasAny(text, isUpper) && hasAny(text, isLower) && !mostlyWords(text)
}

// isRandomThroughout is stricter than looksGenerated, for a word whose randomness is the only evidence. Both cases must
// be frequent, and there must be no AAA, which is how base64 spells the zero bytes of binary data.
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

// hasExtension reports whether a word ends as a file's name does.
func hasExtension(word string) bool {
	dot := strings.LastIndexByte(word, '.')
	return dot >= 0 && len(word)-dot <= 6
}
