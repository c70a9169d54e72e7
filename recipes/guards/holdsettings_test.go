package guards

import (
	"os"
	"testing"

	"sentinela/internal/client/hook"
	"sentinela/internal/engine/enginetest"
	"sentinela/internal/sys/scratch"
	"sentinela/internal/sys/store"
)

func TestChangedSettingsAreComparedWithTheirApproval(t *testing.T) {
	const name = ".claude/settings.json"
	const disabled = `{"disableAllHooks": true}`

	p := scratch.New(t)
	p.Setenv("SSH_TTY", "/dev/pts/0") // The notification then goes into the reply, and not to the desktop.
	check := enginetest.Check(t, ConfigGuard, configGuardName, nil)
	change := func(text string) hook.Reply {
		p.Write(name, text)
		call := enginetest.Call(t, p.Dir, hook.ConfigChange, "source", "project_settings", "file_path", p.Path(name))
		return enginetest.Run(t, call, check)
	}

	p.Has(change("{}").Reason, "lost config-guard") // Nothing is approved yet.

	enginetest.Run(t, enginetest.Call(t, p.Dir, hook.SessionStart, "source", "startup"), check)
	p.Has(change(disabled).Reason, "gained disableAllHooks")

	// An approval with no protections is still an approval, and outranks the session's older copy.
	scratch.Equal(t, "approving", ApproveSettings(p.Path(name), disabled), nil)
	scratch.Equal(t, "after sentinela wrote the file", change(disabled), hook.Reply{})

	shared, _ := store.Home("notes")
	scratch.Equal(t, "deleting the shared values", os.RemoveAll(shared), nil)
	scratch.Equal(t, "with the session's copy alone", change(disabled), hook.Reply{})
}
