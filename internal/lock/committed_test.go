package lock

import (
	"testing"

	"sentinela/internal/sys/scratch"
)

func TestACommittedFileIsRecognisedHoweverItWasSaved(t *testing.T) {
	for name, saved := range map[string]string{
		"plain":             "{}\n",
		"CRLF":              "{}\r\n",
		"a byte-order mark": "\uFEFF{}\n",
		"UTF-16":            "\xff\xfe{\x00}\x00",
	} {
		t.Run(name, func(t *testing.T) {
			p := scratch.New(t)
			p.Write("settings.json", saved)
			p.Sh("git add . && git commit -qm settings")
			scratch.Equal(t, "as committed", CommittedOn(p.Path("settings.json")), "branch main")

			p.Write("settings.json", `{"disableAllHooks": true}`)
			scratch.Equal(t, "edited", CommittedOn(p.Path("settings.json")), "")
		})
	}
}
