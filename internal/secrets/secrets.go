// Package secrets finds credentials in text, to redact them or to object to them. It is the program's one definition of
// a credential.
//
// [Find] makes several passes over the text. Two recognize a credential by its own form: a private key, or a token such
// as ghp_.... The others recognize it by its place: in a URL, after a name such as DB_PASSWORD, or among a command's
// arguments. Each finding has a [Confidence], which depends on how much the place says and on whether the value looks
// randomly generated. In the comments here, V stands for a credential.
//
// Every pass takes time linear in the text. The package uses no regular expressions or maps, so that it adds nothing to
// a hook's start-up time.
package secrets

import (
	"cmp"
	"slices"
	"strings"
)

// Mask stands in for a credential in redacted text.
const Mask = "[REDACTED]"

// Confidence is how sure it is that a finding is a real credential.
type Confidence int

const (
	none Confidence = iota
	// Possible is enough to hide a value or to point it out. It may be a sample, a test's password or an identifier.
	Possible
	// Likely is enough to object. The value looks generated and is no sample, and its place or prefix says what it is.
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

// Find returns the credentials in text, in order and without overlap. A reference such as $TOKEN is not a credential.
func Find(text string) []Finding {
	s := scanner{text: text}
	s.findPrivateKeys()
	s.findTokens()
	s.findInURLs()
	s.findInAddresses()
	s.findNamedValues()
	s.findBesideCue()
	s.findInArguments()

	return merge(s.found)
}

// InValue returns the most certain credential in the value of a setting or variable called key. The finding's offsets
// are within value.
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
	return finding, finding.Confidence != none
}

// Redact replaces everything that Find finds with Mask.
func Redact(text string) string {
	return Replace(text, func(string) string { return Mask })
}

// Replace replaces each credential that [Find] finds with what replacement returns for it.
func Replace(text string, replacement func(credential string) string) string {
	var redacted strings.Builder
	done := 0
	for _, finding := range Find(text) {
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

// add records a finding, unless it is empty or its confidence is none.
func (s *scanner) add(start, end int, kind Kind, confidence Confidence) {
	if confidence != none && start < end {
		s.found = append(s.found, Finding{start, end, kind, confidence})
	}
}

// merge sorts findings, and joins those that overlap or touch. A joined finding takes the kind and confidence of its
// most certain part.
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

// FirstNew returns the kind of the first likely credential in text for which isOld is false, or "".
func FirstNew(text string, isOld func(credential string) bool) Kind {
	for _, finding := range Find(text) {
		if finding.Confidence >= Likely && !isOld(text[finding.Start:finding.End]) {
			return finding.Kind
		}
	}
	return ""
}
