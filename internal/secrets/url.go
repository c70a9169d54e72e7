package secrets

import "strings"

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
