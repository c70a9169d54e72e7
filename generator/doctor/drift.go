package doctor

import (
	"errors"
	"slices"
	"strings"

	"sentinela/generator"
	"sentinela/generator/transaction"
	"sentinela/internal/client/settings"
)

// checkDrift reports the settings and the lock where they differ from what apply would write.
func (c *fileChecker) checkDrift() {
	apply := "see it with sentinela diff, then run: sentinela apply --scope " + string(c.Scope)
	// What is only behind the times still works on this machine, but CI must not let it pass.
	behind := Warning
	if c.committedOnly {
		behind = Error
		apply = "one `sentinela apply` and a commit fix it; `sentinela diff` shows the change first"
	}

	lockReported := c.reportFileError(c.LockError, apply)
	if _, err := c.Instances(); c.reportFileError(err, "fix the manifest; until then the settings cannot follow it") {
		return
	}

	plan, err := c.Plan(generator.Request{})
	if err != nil {
		c.reportPlanError(err)
		return
	}
	if c.NeedsMigration() {
		c.report("drift", behind, c.Entries[0].Start, "these entries are in an earlier format, "+
			"so they run only where that release was installed, and get nothing that is new", apply)
		return
	}

	codex := c.placeIn(c.CodexHooks(), "", 0)
	if problem, fix, found := strings.Cut(c.Untrusted(), ". "); found && !c.committedOnly {
		c.reportIn(codex, 0, "hooks-disabled", Warning, problem, fix)
	}
	for _, limit := range plan.Limits() {
		c.addNote(c.Name(c.Manifest), limit)
	}

	at := max(c.Root.Member("hooks").Start, 0)
	manifest := c.Name(c.Manifest)
	lock := c.Name(c.Lock)
	// An edit of the manifest leaves both the lock and the settings behind, which is one fault.
	lockDiffers := !lockReported && slices.ContainsFunc(plan.Changes, func(change generator.Change) bool {
		return change.Path == c.Lock && change.Before != nil
	})
	for _, change := range plan.Changes {
		severity := Error
		var problem string
		switch {
		case change.Path == c.CodexHooks():
			problem = "these hooks differ from " + manifest + ", so Codex does not run what it lists"
			c.reportIn(codex, 0, "drift", Error, problem, apply)
			continue
		case change.Path == c.Settings && lockDiffers:
			continue
		case change.Path == c.Settings:
			problem = "these settings differ from " + manifest + ", so Claude Code does not run what it lists"
		case change.Path == c.Manifest && change.Before == nil:
			severity, problem = behind, manifest+" is missing; the hooks still run, and apply rebuilds it from them"
		case c.IsPolicyFile(change.Path):
			problem = c.Name(change.Path) + " is not as its layer has it, so the policy's commands do something else"
		case change.Path == settings.Local.Path(c.Project) && !c.committedOnly:
			severity = Warning
			problem = c.Name(change.Path) + " does not have these entries as they are now, " +
				"so a session that starts in a subfolder is not guarded as the manifest says"
		case change.Path != c.Lock || lockReported:
			continue
		case change.Before == nil && len(c.Entries) == 0:
			problem = lock + " is missing, so nothing records what apply has set"
		case change.Before == nil:
			problem = lock + " is missing, so a machine without a copy of it runs no hook"
		default:
			problem = lock + " differs from " + manifest + ", so the hooks do not do what that lists"
		}
		c.report("drift", severity, at, problem, apply)
	}
}

// reportPlanError reports why apply could not bring the files up to date.
func (c *fileChecker) reportPlanError(err error) {
	switch fault, placed := errors.AsType[*generator.FileError](err); {
	case errors.Is(err, transaction.ErrUnfinished):
		c.report("drift", Error, 0, transaction.ErrUnfinished.Error(), runApply+" --scope "+string(c.Scope))
	case placed && fault.Path == c.CodexHooks():
		c.reportFileError(err, "until then, Codex runs none of its hooks")
	case placed && fault.Path == c.Settings: // A fault in the settings has its own finding.
	case placed:
		c.reportFileError(err, "fix the manifest; until then the settings cannot follow it")
	case c.committedOnly:
		problem, _, _ := strings.Cut(err.Error(), "\n")
		c.report("drift", Error, 0, problem, "`sentinela diff` says more")
	}
}

// reportFileError reports err as drift if it has a position in a file, such as the manifest or the lock. It returns
// whether err was such an error.
func (c *fileChecker) reportFileError(err error, fix string) bool {
	fault, placed := errors.AsType[*generator.FileError](err)
	if placed {
		c.findings = append(c.findings, Finding{
			Code: "drift", Severity: Error, Message: fault.Err.Error() + "\n" + fix,
			File: fault.Name, Line: fault.Line, Column: fault.Column,
		})
	}
	return placed
}
