// Package alert gets the user's attention, on the desktop or through the terminal.
package alert

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/proc"
	"sentinela/internal/sys/text"
)

// notifierWait is how long a notifier gets to fail, as it does where no service takes notifications.
const notifierWait = time.Second

// Raise shows a banner. It returns a terminal sequence for the part that the desktop cannot do.
func Raise(project, message string, sound bool) (sequence string) {
	title := "Claude Code: " + text.Plain(filepath.Base(project))
	message = text.Clip(text.Plain(message), 500)

	onDesktop := hasDesktop() && showBanner(title, message)
	if !onDesktop {
		sequence = terminalBanner(title, message)
	}
	if sound && (!onDesktop || !playSound()) {
		sequence += "\a"
	}
	return sequence
}

func isSet(variables ...string) bool {
	return slices.ContainsFunc(variables, func(name string) bool { return os.Getenv(name) != "" })
}

func hasDesktop() bool {
	if isSet("SSH_CONNECTION", "SSH_TTY", "SSH_CLIENT") {
		return false
	}
	return runtime.GOOS == "darwin" || runtime.GOOS == "windows" || isSet("DISPLAY", "WAYLAND_DISPLAY")
}

func program(args ...string) proc.Command { return proc.Command{Args: args} }

// showBanner hands over the text as arguments or variables, never as part of a script.
func showBanner(title, message string) bool {
	switch runtime.GOOS {
	case "darwin":
		const show = "display notification (item 2 of argv) with title (item 1 of argv)"
		banner := program("osascript", "-e", "on run argv", "-e", show, "-e", "end run", title, message)
		return banner.Launch(notifierWait)
	case "windows":
		balloon := program("powershell", "-NoProfile", "-Command", "Add-Type -AssemblyName System.Windows.Forms; "+
			"$n = New-Object Windows.Forms.NotifyIcon; $n.Icon = [Drawing.SystemIcons]::Information; "+
			"$n.Visible = $true; $n.ShowBalloonTip(5000, $env:BANNER_TITLE, $env:BANNER_TEXT, 'None'); "+
			"Start-Sleep 6; $n.Dispose()")
		balloon.Env = []string{"BANNER_TITLE=" + title, "BANNER_TEXT=" + message}
		return balloon.Detach()
	}

	// notify-send reads backslash escapes in the body, and desktops read markup.
	body := strings.NewReplacer(`\`, `\\`, "&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(message)
	return program("notify-send", "--app-name=sentinela", "--", title, body).Launch(notifierWait)
}

func playSound() bool {
	const chime = "/usr/share/sounds/freedesktop/stereo/complete.oga"
	switch runtime.GOOS {
	case "darwin":
		return program("afplay", "/System/Library/Sounds/Glass.aiff").Detach()
	case "windows":
		const play = "[Media.SystemSounds]::Asterisk.Play(); Start-Sleep 1"
		return program("powershell", "-NoProfile", "-Command", play).Detach()
	}
	return program("canberra-gtk-play", "--id=complete").Detach() ||
		paths.IsFile(chime) && (program("paplay", chime).Detach() || program("pw-play", chime).Detach())
}

// terminalBanner picks the sequence by variables that survive SSH or tmux where there are any.
// OSC 777 is that of Ghostty, foot, Warp and urxvt, and a terminal that has none ignores it.
func terminalBanner(title, message string) string {
	name := os.Getenv("TERM_PROGRAM")
	switch {
	case os.Getenv("TERM") == "xterm-kitty", isSet("KITTY_WINDOW_ID"):
		return "\x1b]99;;" + title + ": " + message + "\x1b\\"
	case name == "iTerm.app", name == "WezTerm", os.Getenv("LC_TERMINAL") == "iTerm2", isSet("WT_SESSION", "ConEmuPID"):
		return "\x1b]9;" + title + ": " + message + "\a"
	}

	field := strings.NewReplacer(";", ",").Replace
	return "\x1b]777;notify;" + field(title) + ";" + field(message) + "\a"
}
