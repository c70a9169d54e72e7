// Package version holds the version of this program, and compares it with others, such as the version that wrote a lock
// or the one that is installed.
//
// Versions follow Semantic Versioning, so 0.10.0 is newer than 0.9.0, and 0.3.0-rc.1 is older than 0.3.0. The leading
// "v" is optional.
package version

import (
	"strings"

	"golang.org/x/mod/semver"
)

// Current is the version of this program. A release build replaces it at link time.
var Current = "0.3.0"

// IsValid reports whether text is a version, such as 0.3.0 or v0.3.0.
func IsValid(text string) bool { return semver.IsValid(tag(text)) }

// Compare returns -1 if a is older than b, +1 if it is newer, and otherwise 0. Text that is not a version counts as
// older than any version.
func Compare(a, b string) int { return semver.Compare(tag(a), tag(b)) }

// Canonical returns a version as three numbers and any pre-release name, without the build's metadata.
func Canonical(text string) string { return strings.TrimPrefix(semver.Canonical(tag(text)), "v") }

// tag adds the "v" that package semver requires.
func tag(text string) string { return "v" + strings.TrimPrefix(text, "v") }
