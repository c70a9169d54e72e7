package guards

import (
	"testing"

	"sentinela/internal/client/hook"
	"sentinela/internal/engine/enginetest"
	"sentinela/internal/sys/scratch"
)

func TestWorkGuardJudgesACommandBehindAnUnknownWrapperOnce(t *testing.T) {
	p := scratch.New(t)
	// The top stash is applied, so only the older one holds work that exists nowhere else.
	p.Sh(`echo one > app.js; git add .; git commit -qm app
		echo older >> app.js; git stash -q; echo newer >> app.js; git stash -q; git stash apply -q`)
	guard := enginetest.Check(t, WorkGuard, WorkGuard.Name, nil)

	for command, asks := range map[string]bool{
		"git stash drop":                               false,
		"mywrap git stash drop":                        false,
		"mywrap -c 'git stash drop'":                   false,
		"mywrap git stash drop; mywrap git stash drop": true,
	} {
		reply := enginetest.Run(t, enginetest.Bash(t, p.Dir, command), guard)
		scratch.Equal(t, command, reply.Decision == hook.Ask, asks)
	}
}
