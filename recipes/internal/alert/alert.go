// Package alert gets the user's attention, on the desktop or through the terminal.
package alert

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"sentinela/recipes/internal/paths"
	"sentinela/recipes/internal/proc"
	"sentinela/recipes/internal/text"
)

// Raise shows a banner. It returns a terminal sequence for the part that the desktop cannot do.
func Raise(project, message string, sound bool) (sequence string) {
	title, message := "Claude Code: "+text.Plain(filepath.Base(project)), text.Clip(text.Plain(message), 500)
	local := os.Getenv("SSH_CONNECTION")+os.Getenv("SSH_TTY")+os.Getenv("SSH_CLIENT") == ""
	desktop := local && (runtime.GOOS == "darwin" || runtime.GOOS == "windows" || os.Getenv("DISPLAY")+os.Getenv("WAYLAND_DISPLAY") != "")
	if !desktop || !showBanner(title, message) {
		sequence = terminalBanner(title, message)
	}
	if sound && (!desktop || !playSound()) {
		sequence += "\a"
	}
	return sequence
}

// showBanner hands over the text as arguments or variables, never as part of a script.
func showBanner(title, message string) bool {
	switch runtime.GOOS {
	case "darwin":
		return proc.Detach(nil, "osascript", "-e", "on run argv", "-e", "display notification (item 2 of argv) with title (item 1 of argv)",
			"-e", "end run", title, message)
	case "windows":
		return proc.Detach([]string{"BANNER_TITLE=" + title, "BANNER_TEXT=" + message}, "powershell", "-NoProfile", "-Command",
			"Add-Type -AssemblyName System.Windows.Forms; $n = New-Object Windows.Forms.NotifyIcon; $n.Icon = [Drawing.SystemIcons]::Information; "+
				"$n.Visible = $true; $n.ShowBalloonTip(5000, $env:BANNER_TITLE, $env:BANNER_TEXT, 'None'); Start-Sleep 6; $n.Dispose()")
	}
	// notify-send reads backslash escapes in the body, and desktops read markup.
	body := strings.NewReplacer(`\`, `\\`, "&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(message)
	return proc.Detach(nil, "notify-send", "--app-name=sentinela", "--", title, body)
}

func playSound() bool {
	const chime = "/usr/share/sounds/freedesktop/stereo/complete.oga"
	switch runtime.GOOS {
	case "darwin":
		return proc.Detach(nil, "afplay", "/System/Library/Sounds/Glass.aiff")
	case "windows":
		return proc.Detach(nil, "powershell", "-NoProfile", "-Command", "[Media.SystemSounds]::Asterisk.Play(); Start-Sleep 1")
	}
	return proc.Detach(nil, "canberra-gtk-play", "--id=complete") ||
		paths.IsFile(chime) && (proc.Detach(nil, "paplay", chime) || proc.Detach(nil, "pw-play", chime))
}

func terminalBanner(title, message string) string {
	switch {
	case os.Getenv("TERM") == "xterm-kitty":
		return "\x1b]99;;" + title + ": " + message + "\a"
	case os.Getenv("TERM_PROGRAM") == "iTerm.app" || os.Getenv("LC_TERMINAL") == "iTerm2":
		return "\x1b]9;" + title + ": " + message + "\a"
	}
	field := strings.NewReplacer(";", ",").Replace
	return "\x1b]777;notify;" + field(title) + ";" + field(message) + "\a"
}
