package checks

import (
	"sentinela/internal/toolchain"
)

// knownFailures holds, by command line, the last result that is not the agent's to fix: the result in the baseline, a
// failure that stop-gate gave up on, or a pass.
type knownFailures map[string]failure

// regressions returns the runs that failed in a new way, and records the results of the other runs. A failure that has
// not changed is only told to the user.
func (g gate) regressions(known knownFailures, runs []gateRun) (found []gateRun) {
	for _, run := range runs {
		before := known[run.line]
		if run.Failed() {
			newLines, isNew := before.newIn(run.Result)
			if before.Code != 0 {
				run.newLines = newLines
			}
			if isNew {
				found = append(found, run)
				continue
			}
			message := "`" + run.line + "` fails as it did before this turn, so stop-gate lets it be."
			g.reply.Append(g.pass.TellOnce(message))
		}

		// Recording the result makes a fixed failure a regression if it comes back. A command with {files} may have
		// run on other files this time, so its result does not show that anything was fixed.
		if !toolchain.TakesFiles(run.line) {
			known[run.line] = failureOf(run.Result)
		}
	}
	return found
}
