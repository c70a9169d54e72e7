package entry

import (
	"fmt"
	"strings"

	"sentinela/internal/lock"
	"sentinela/templates"
)

// System is an operating system and a processor, in Go's names.
type System struct{ OS, Arch string }

func (s System) String() string { return s.OS + "-" + s.Arch }

// Program returns the path of the system's build of the hook, from the folder of an exported lock.
func (s System) Program() string {
	if s.OS == "windows" {
		return s.String() + "/" + Program + ".exe"
	}
	return s.String() + "/" + Program
}

// Systems lists those that an exported entry can tell apart.
func Systems() (systems []System) {
	for _, os := range []string{"linux", "darwin", "windows"} {
		systems = append(systems, System{os, "amd64"}, System{os, "arm64"})
	}
	return systems
}

// Place says where an export's lock and builds are.
type Place struct {
	// Variable, if set, names the environment variable that holds the start of Path.
	Variable string
	Path     string
	// Managed, if set, is a folder within the system's managed one. Where that exists, Path is not used.
	Managed string
}

// The client's folders for managed settings. Each counts only on its own system: elsewhere a user could make it.
const (
	managedOnLinux   = "/etc/claude-code/"
	managedOnDarwin  = "/Library/Application Support/ClaudeCode/"
	managedOnWindows = "C:/Program Files/ClaudeCode/"
)

const noBuild = "this export of sentinela has no build for this system, so it cannot check this call"

// ExportedLine returns an [Engine] command that starts an export's own build of the hook. Where there is no build,
// a guard acts as any does without sentinela, and another entry shows c.Message.
func (c Command) ExportedLine(place Place) string {
	words := []string{string(c.Scope)}
	start := `exec "$h" $2`
	otherwise := "exit 0"

	switch {
	case !c.Guard:
		words = append(words, observeWord)
		start = `{ "$h" $2; exit 0; }` // a crash exits 2, which would block
	case c.Warn:
		words = append(words, warnWord)
	default:
		otherwise = templates.Fill("entry-refuse", "lock", `"$d"/`+lock.ExportedFile, "why", noBuild)
	}

	otherwiseInPowerShell := "exit"
	if c.Message != "" {
		otherwise = `printf %s "` + escapeForSh(noticeReply(c.Message)) + `"`
		otherwiseInPowerShell = `"` + escapeForPowerShell(noticeReply(c.Message)) + `"`
	}

	return templates.Fill("entry-exported",
		"words", strings.Join(append(words, c.Names...), ","),
		"find", place.inSh(),
		"start", start,
		"otherwise", otherwise,
		"powershell find", place.inPowerShell(),
		"powershell otherwise", otherwiseInPowerShell)
}

// inSh sets $d, given the system in $s. The variable has no braces, or the client would paste its value in, unescaped.
func (p Place) inSh() string {
	path := escapeForSh(p.Path)
	if p.Variable != "" {
		path = "$" + p.Variable + path
	}

	if p.Managed == "" {
		return `d="` + path + `"`
	}
	return fmt.Sprintf(`case $s in darwin) d="%s";; windows) d="%s";; *) d=%s;; esac; d="$d"%s; [ -d "$d" ] || d="%s"`,
		managedOnDarwin, managedOnWindows, managedOnLinux, p.Managed, path)
}

func (p Place) inPowerShell() string {
	path := escapeForPowerShell(p.Path)
	if p.Variable != "" {
		path = "$env:" + p.Variable + path
	}

	if p.Managed == "" {
		return `$d="` + path + `"`
	}
	return fmt.Sprintf(`$d="%s"; if(!(Test-Path $d)){$d="%s"}`, managedOnWindows+p.Managed, path)
}

// escapeForSh is for double quotes. It spells out what PowerShell would take for the end of the part for sh.
func escapeForSh(text string) string {
	pairs := []string{`\`, `\\`, `"`, `\"`, `$`, `\$`, "`", "\\`"}
	for _, quote := range []string{"'", "‘", "’", "‚", "‛"} {
		var octal strings.Builder
		for _, b := range []byte(quote) {
			fmt.Fprintf(&octal, `\%03o`, b)
		}
		pairs = append(pairs, quote, `$(printf "`+octal.String()+`")`)
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

// escapeForPowerShell is for double quotes, for which it takes curly ones too.
func escapeForPowerShell(text string) string {
	return strings.NewReplacer("`", "``", `$`, "`$", `"`, "`\"", "“", "`“", "”", "`”", "„", "`„").Replace(text)
}
