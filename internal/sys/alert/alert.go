// Package alert gets the user's attention, on the desktop or through the terminal.
//
// On a local desktop, [Raise] starts the system's own notifier and sound player. Over SSH, in a container, or when the
// notifier fails, it falls back on the escape sequences with which terminals show a notification or ring the bell. A
// hook has no terminal of its own, so the caller hands those sequences to the client.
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

// Raise shows a notification about the project in a folder, with a sound if asked. It returns the terminal sequence for
// whatever the desktop could not do, which is "" if the desktop did everything.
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

// isSet reports whether any of the environment variables has a value.
func isSet(variables ...string) bool {
	return slices.ContainsFunc(variables, func(name string) bool { return os.Getenv(name) != "" })
}

// hasDesktop reports whether the user sits at this machine's desktop.
func hasDesktop() bool {
	if isSet("SSH_CONNECTION", "SSH_TTY", "SSH_CLIENT") {
		return false
	}
	return runtime.GOOS == "darwin" || runtime.GOOS == "windows" || isSet("DISPLAY", "WAYLAND_DISPLAY")
}

func program(args ...string) proc.Command { return proc.Command{Args: args} }

// showBanner shows a desktop notification, and reports whether that seems to have worked. The text is passed in
// arguments or variables, and never as part of a script, so it cannot run as code.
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

// playSound starts the first sound player that exists, and reports whether there was one.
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

// terminalBanner returns the escape sequence that shows a notification in the user's terminal. Where it can, it
// recognises the terminal by a variable that survives SSH and tmux. The default, OSC 777, works in Ghostty, foot, Warp
// and urxvt, and other terminals ignore it.
func terminalBanner(title, message string) string {
	name := os.Getenv("TERM_PROGRAM")
	switch {
	case os.Getenv("TERM") == "xterm-kitty", isSet("KITTY_WINDOW_ID"):
		return "\x1b]99;;" + title + ": " + message + "\x1b\\"
	case name == "iTerm.app", name == "WezTerm", os.Getenv("LC_TERMINAL") == "iTerm2", isSet("WT_SESSION", "ConEmuPID"):
		return "\x1b]9;" + title + ": " + message + "\a"
	}

	// A semicolon would end a field of the sequence.
	field := strings.NewReplacer(";", ",").Replace
	return "\x1b]777;notify;" + field(title) + ";" + field(message) + "\a"
}
