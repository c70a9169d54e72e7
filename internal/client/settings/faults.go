package settings

import (
	"fmt"
	"strings"

	"github.com/tidwall/gjson"
)

// Fault is something in a settings file that the client rejects or passes over.
type Fault struct {
	Code    string // One of the codes that are documented for the doctor command.
	Offset  int    // In bytes from the start of the text.
	Problem string
	Fix     string // Advice for the user.
	// Fatal is set when the client ignores the whole file, not only one entry.
	Fatal bool
	// Doubtful is set for a value that another version of the client may accept.
	Doubtful bool
}

// badShape returns the fault of a value that does not have the form that the client expects in its place.
func badShape(at Node, fatal bool, problem, fix string) Fault {
	return Fault{Code: "bad-shape", Offset: at.Start, Problem: problem, Fix: fix, Fatal: fatal}
}

// Faults lists the hooks under root that the client skips, and the values for which it discards the file.
// Each rule here was measured on the client, and the real-client suite checks it. [Check] finds more.
func Faults(root Node) []Fault {
	var faults []Fault
	for _, wrong := range Keys().mismatches(root, "") {
		if !wrong.shape.Lenient {
			fault := wrong.fault(true)
			// Permission modes, and choices like them, come and go between versions.
			fault.Doubtful = len(wrong.shape.Choices) > 1 && wrong.Type == gjson.String
			faults = append(faults, fault)
		}
	}
	return append(faults, hookFaults(root)...)
}

// Duplicates lists the keys at or under n that the client never reads because a later one has the same name.
func Duplicates(n Node) (faults []Fault) {
	if n.Type != gjson.JSON || !strings.Contains(n.Raw, "{") {
		return nil
	}

	earlier := map[string]int{}
	for _, child := range n.Children() {
		if offset, seen := earlier[child.Key]; seen && n.IsObject() {
			faults = append(faults, Fault{
				Code:    "duplicate-key",
				Offset:  offset,
				Problem: fmt.Sprintf("duplicate key %q: Claude Code reads only the last one", child.Key),
				Fix:     "merge this value into the later one",
			})
		}
		earlier[child.Key] = child.Start
		faults = append(faults, Duplicates(child)...)
	}
	return faults
}
