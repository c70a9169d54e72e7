// Package secrets is the one definition of a credential. It knows one by its own form, or by the place where it stands,
// in time linear in the text. It uses no regular expression, so that it costs a hook nothing to start.
package secrets

import (
	"cmp"
	"slices"
	"strings"
)

// Mask stands in for a credential in redacted text.
const Mask = "[REDACTED]"

// Confidence is how sure a finding is.
type Confidence int

const (
	none Confidence = iota
	// Possible is enough to hide a value or to point it out. It may be a sample, a test's password or an identifier.
	Possible
	// Likely is enough to object: the value looks generated, is no sample, and its place or prefix says what it is.
	Likely
	// Certain is a private key, or a generated value in a format that only credentials have.
	Certain
)

// Kind says what was found, in words that fit into a sentence.
type Kind string

// The kinds of credential.
const (
	PrivateKey Kind = "a private key"
	Token      Kind = "a token or key"
	Password   Kind = "a password"
	Cookie     Kind = "a cookie"
)

// Finding is a credential at text[Start:End].
type Finding struct {
	Start, End int
	Kind       Kind
	Confidence Confidence
}

// Find returns the credentials in text, in order and without overlap. A reference to one, such as $TOKEN, is none.
func Find(text string) []Finding {
	s := scanner{text: text}
	s.privateKeys()
	s.tokens()
	s.urls()
	s.namedValues()
	s.arguments()

	return merge(s.found)
}

// InValue returns the surest credential in the value of a setting or variable called key. Its place is within value.
func InValue(key, value string) (finding Finding, found bool) {
	if name := classify(key); name.strength != unrelated {
		confidence := name.judge(literal{text: value, quoted: true}, assigned)
		finding = Finding{End: len(value), Kind: name.kind(), Confidence: confidence}
	}

	for _, inner := range Find(value) {
		if inner.Confidence >= finding.Confidence {
			finding = inner
		}
	}
	if finding.Confidence == none {
		return Finding{}, false
	}
	return finding, true
}

// Redact replaces everything that Find finds with Mask.
func Redact(text string) string {
	return Replace(text, func(string) string { return Mask })
}

// Replace puts what the function returns in the place of everything that Find finds.
func Replace(text string, replacement func(credential string) string) string {
	findings := Find(text)
	if len(findings) == 0 {
		return text
	}

	var redacted strings.Builder
	done := 0
	for _, finding := range findings {
		redacted.WriteString(text[done:finding.Start])
		redacted.WriteString(replacement(text[finding.Start:finding.End]))
		done = finding.End
	}
	redacted.WriteString(text[done:])
	return redacted.String()
}

// scanner collects the findings of several passes over one text.
type scanner struct {
	text  string
	found []Finding
}

func (s *scanner) add(start, end int, kind Kind, confidence Confidence) {
	if confidence != none && start < end {
		s.found = append(s.found, Finding{start, end, kind, confidence})
	}
}

// merge joins findings that overlap. The surest of them names the whole.
func merge(findings []Finding) []Finding {
	slices.SortStableFunc(findings, func(a, b Finding) int { return cmp.Compare(a.Start, b.Start) })

	merged := findings[:0]
	for _, next := range findings {
		if len(merged) == 0 || merged[len(merged)-1].End < next.Start {
			merged = append(merged, next)
			continue
		}

		last := &merged[len(merged)-1]
		last.End = max(last.End, next.End)
		if next.Confidence > last.Confidence {
			last.Kind = next.Kind
			last.Confidence = next.Confidence
		}
	}
	return merged
}
