package secrets

import (
	"strings"

	"sentinela/internal/sys/wordlist"
)

// findInURLs finds the credentials before the @ of a URL, and the random end of a webhook's path.
func (s *scanner) findInURLs() {
	start := 0
	for before := range strings.SplitAfterSeq(s.text, "://") {
		start += len(before)
		end := skip(s.text, start, func(c byte) bool { return !isSpace(c) && !isQuote(c) && !oneOf(c, "/?") })
		authority := s.text[start:s.pastRawPassword(start, end)]
		if last := strings.LastIndexByte(authority, '@'); last >= 0 {
			s.addUserInfo(start, authority[:last])
		}
		s.addWebhook(start)
	}
}

// pastRawPassword returns the end of the authority at text[start:end], which is further on if a password has a slash or
// a question mark that nobody escaped. A port is no such password, as in host:80/@me.
func (s *scanner) pastRawPassword(start, end int) int {
	_, afterColon, hasColon := strings.Cut(s.text[start:end], ":")
	ahead := s.text[:min(len(s.text), end+maxLookahead)]
	sign := skip(ahead, end, func(c byte) bool { return !isSpace(c) && !isQuote(c) && c != '@' })
	if !hasColon || at(ahead, sign) != '@' || strings.ContainsAny(s.text[start:end], "@[{$") {
		return end
	}

	rest := ahead[end:sign]
	isPort := all(afterColon, isDigit) && (len(rest) < 12 || !looksGenerated(rest) || strings.ContainsAny(rest, "=.-"))
	if isPort && afterColon != "" || afterColon == "port" || strings.Contains(rest, "://") {
		return end
	}
	return sign + 1
}

// findInAddresses finds a password in an address without a scheme: app:V@tcp(db), app/V@db or db:5432:shop:app:V.
func (s *scanner) findInAddresses() {
	for start, end := range runs(s.text, func(c byte) bool { return !isSpace(c) && !isQuote(c) && c != '=' }) {
		word := s.text[start:end]
		first, last := strings.IndexAny(word, ":/")+1, strings.LastIndexByte(word, '@')
		if fields := strings.Count(word, ":") + 1; fields == 5 && all(strings.Split(word, ":")[1], isDigit) {
			first, last = strings.LastIndexByte(word, ':')+1, len(word)
		} else if last < 0 || !isLetter(at(word, last+1)) || isVersion(word[last+1:]) {
			continue
		}
		if first > 1 && first < last && all(word[:1], isAlnum) && standsOut(word[first:last]) {
			s.add(start+first, start+last, Password, min(Possible, grade(word[first:last], Password)))
		}
	}
}

// isVersion reports whether the text after an @ names a version of a package, as in rsc.io/quote3@latest, and no host.
func isVersion(text string) bool {
	word := text[:skip(text, 0, isLetter)]
	return wordlist.Has("latest next main master sha", word) || word == "v" && isDigit(at(text, 1))
}

// addUserInfo judges the text user:password, which begins at start. A token may also stand in the user's place, as in
// V@host, V:x-oauth-basic@host and `curl -u V:`.
func (s *scanner) addUserInfo(start int, info string) {
	user, secret, hasColon := strings.Cut(info, ":")
	if strings.HasPrefix(info, "${") && !strings.Contains(user, "}") { // The colon in ${USER:-me} starts no password.
		return
	}

	if len(secret) > 1 && secret != "x-oauth-basic" {
		s.add(start+len(user)+1, start+len(info), Password, grade(secret, Password))
	} else if looksLikePassword(user) && (hasColon || len(user) >= 12) {
		s.add(start, start+len(user), Token, min(Possible, grade(user, Token)))
	}
}

// addWebhook judges the last part of an address such as hooks.slack.com/services/T0/B0/V, which begins at start.
func (s *scanner) addWebhook(start int) {
	ahead := s.text[:min(len(s.text), start+2*maxLookahead)]
	address := ahead[start:skip(ahead, start, func(c byte) bool { return isTokenChar(c) || c == '/' })]
	if !strings.HasPrefix(address, "hooks.") && !strings.Contains(address, "/webhook") {
		return
	}

	last := strings.LastIndexByte(address, '/') + 1
	if len(address)-last >= 16 && looksLikePassword(address[last:]) {
		s.add(start+last, start+len(address), Token, grade(address[last:], Token))
	}
}
