package settings

import (
	"slices"
)

// Severity says what the client does with a faulty value.
type Severity int

// The severities, the worst first.
const (
	Discarded  Severity = iota + 1 // The client ignores the whole file.
	Skipped                        // The client leaves out this rule or hook, and loads the rest.
	Broken                         // The value is loaded, but a protection or the PATH is lost.
	Misleading                     // The value is loaded, but does nothing or means something else.
	Ignored                        // The client ignores the key in this scope, or with this value.
	Unknown                        // The client has no such key. Doubtful is set if no known key is similar.
)

// Diagnostic is a fault that [Check] found.
type Diagnostic struct {
	Fault
	Severity Severity

	// Fixable is set if there is one right answer. Replacements then holds the strings to put in the place of the key
	// or list element at Offset. If it is empty, the element is to be deleted.
	Fixable      bool
	Replacements []string
}

// Context describes the settings file that is checked. Only Scope is required; each other field makes the checks more
// exact.
type Context struct {
	Scope Scope
	// Dir is the project's folder or, in the other scopes, the folder that holds the file.
	Dir string
	// OtherFiles holds the other files that always apply when this one does. Their rules may shadow its allow rules.
	OtherFiles []Node
}

// Check lists everything under root that Claude Code 2.1.358 would reject, ignore or misread, in order of offset. It
// includes [Faults], and takes time linear in the size of the text.
//
// To check values that are not in a file yet, encode them as JSON and pass the [Root] of that text. Offset then says
// which value is meant. Refuse to write a value that is Discarded or Skipped, and warn of the rest. Problem is a whole
// sentence, except in the results that come from Faults, to which the caller adds the consequence.
func Check(root Node, context Context) []Diagnostic {
	c := checker{Context: context, root: root}
	for _, fault := range Faults(root) {
		severity := Skipped
		if fault.Fatal {
			severity = Discarded
		}
		c.found = append(c.found, Diagnostic{Fault: fault, Severity: severity})
	}
	c.checkKeys()
	c.checkEnv()
	c.checkRules()

	slices.SortStableFunc(c.found, func(a, b Diagnostic) int { return a.Offset - b.Offset })
	return c.found
}

// checker collects the diagnostics of one file.
type checker struct {
	Context
	root  Node
	found []Diagnostic
}

// report adds a diagnostic that points to a node. The caller may fill in the result further, until the next report.
func (c *checker) report(at Node, severity Severity, code, problem, fix string) *Diagnostic {
	fault := Fault{Code: code, Offset: at.Start, Problem: problem, Fix: fix}
	c.found = append(c.found, Diagnostic{Fault: fault, Severity: severity})
	return &c.found[len(c.found)-1]
}
