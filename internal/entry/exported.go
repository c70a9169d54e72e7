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

// Systems lists the systems for which an exported entry can pick a build of the hook.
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
	// Managed, if set, names a subfolder of the system's folder for managed settings. If that subfolder exists, it is
	// used instead of Path.
	Managed string
}

// The client's folders for managed settings. Each is used only on its own system, because on another system any user
// might be able to create it.
const (
	managedOnLinux   = "/etc/claude-code/"
	managedOnDarwin  = "/Library/Application Support/ClaudeCode/"
	managedOnWindows = "C:/Program Files/ClaudeCode/"
)

const noBuild = "this export of sentinela has no build for this system, so it cannot check this call"

// ExportedLine returns an [Engine] command that starts an export's own build of the hook. On a system for which the
// export has no build, a guard falls back to its patterns, and any other entry shows c.Message.
func (c Command) ExportedLine(place Place) string {
	start := `exec "$h" $2`
	otherwise := "exit 0"

	switch {
	case !c.Guard:
		start = `{ "$h" $2; exit 0; }` // A crash exits with 2, which would block the call.
	case !c.Warn:
		otherwise = templates.Fill("entry-refuse", "lock", `"$d"/`+lock.ExportedFile, "why", noBuild)
	}

	otherwiseInPowerShell := "exit"
	if c.Message != "" {
		otherwise = `printf %s "` + escapeForSh(noticeReply(c.Message)) + `"`
		otherwiseInPowerShell = `"` + escapeForPowerShell(noticeReply(c.Message)) + `"`
	}

	return templates.Fill("entry-exported",
		"words", c.argument(),
		"find", place.inSh(),
		"start", start,
		"otherwise", otherwise,
		"powershell find", place.inPowerShell(),
		"powershell otherwise", otherwiseInPowerShell)
}

// inSh returns sh code that sets $d to the export's folder, given the operating system in $s. The variable is written
// without braces, because the client would replace ${NAME} with its value, unescaped.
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

// inPowerShell returns PowerShell code that sets $d to the export's folder.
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

// escapeForSh escapes text for double quotes in sh. Single quotes, straight or curly, become calls of printf, because
// PowerShell would take them for the end of the part for sh.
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

// escapeForPowerShell escapes text for double quotes in PowerShell, where curly double quotes also end a string.
func escapeForPowerShell(text string) string {
	return strings.NewReplacer("`", "``", `$`, "`$", `"`, "`\"", "“", "`“", "”", "`”", "„", "`„").Replace(text)
}
