package guards

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"sentinela/internal/client/hook"
	"sentinela/internal/effects"
	"sentinela/internal/effects/loss"
	"sentinela/internal/effects/shell"
	"sentinela/internal/engine"
	"sentinela/internal/secrets"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/store"
	"sentinela/internal/sys/text"
	"sentinela/internal/worktree/checkpoint"
)

// This file is work-guard's second line: the checkpoint before a call, and the notice after it.

// savedCall names the checkpoint that was taken for a call which has not ended yet.
type savedCall struct {
	Root, ID string
	Copies   []loss.Copy `json:",omitempty"`
}

// savedCallOf keeps one value for each call, since calls run side by side. Where a client gives its calls no id, they
// share one value, which then names the latest checkpoint.
func savedCallOf(pass *engine.Pass) store.Value[savedCall] {
	return engine.SessionValue[savedCall](pass, "checkpoint for "+gjson.Get(pass.Raw, "tool_use_id").Str)
}

// backgroundCallOf names the latest checkpoint since which a command may have been running in the background.
func backgroundCallOf(pass *engine.Pass) store.Value[savedCall] {
	return engine.SessionValue[savedCall](pass, "checkpoint for the background")
}

// takeCheckpoint returns the state that it saved, or nil. A failure blocks nothing, and the user hears of it once.
func takeCheckpoint(
	ctx context.Context, pass *engine.Pass, trigger checkpoint.Trigger, copies []loss.Copy,
) (*checkpoint.State, hook.Reply) {
	// A command in the background has no end at which a hook runs, so its losses are looked for here.
	var reply hook.Reply
	background := backgroundCallOf(pass).Get()
	if background.ID != "" {
		reply, _ = noticeOfLosses(ctx, pass, background, "while a command ran in the background")
	}

	project := checkpoint.Open(pass.Root())
	taken, state, err := project.Take(checkpoint.Options{
		Trigger:   trigger,
		Call:      describeCall(pass),
		Status:    pass.Effects().Status,
		Protected: protectedFiles(pass),
	})
	if err != nil {
		reply.Append(tellNoCheckpoint(pass, err))
		return nil, reply
	}

	saved := savedCall{Root: project.Root, ID: taken.ID, Copies: copies}
	runsInBackground := pass.Tool.Name == "Monitor" || gjson.Get(pass.Tool.Input, "run_in_background").Bool()
	switch {
	case trigger == checkpoint.AtPrompt:
		backgroundCallOf(pass).Delete() // From here on, the user may be the one who deletes things.
	case background.ID != "" || runsInBackground:
		err = cmp.Or(backgroundCallOf(pass).Set(saved), savedCallOf(pass).Set(saved))
	default:
		err = savedCallOf(pass).Set(saved)
	}
	if err != nil {
		reply.Append(tellNoCheckpoint(pass, err))
	}

	if taken.ExpiryIsDue() {
		pass.StartInBackground("")
	}
	return state, reply
}

func tellNoCheckpoint(pass *engine.Pass, cause error) hook.Reply {
	if !pass.FirstTime("no checkpoint in " + pass.Root()) {
		return hook.Reply{}
	}
	return engine.Tell("work-guard could not take a checkpoint, because %s. Until it can, `sentinela restore` cannot "+
		"bring back what a call destroys. It still asks before a command that plainly destroys work.",
		text.Plain(cause.Error()))
}

// describeCall returns the call as `sentinela restore --list` shows it.
func describeCall(pass *engine.Pass) string {
	if pass.Event != hook.PreToolUse {
		return ""
	}

	call := pass.Tool.Command
	if call == "" {
		call = pass.Tool.Name + " " + paths.Display(pass.Project, pass.Tool.Path)
	}
	return text.Clip(secrets.Redact(text.Clip(strings.TrimSpace(call), 4000)), 300)
}

// protectedFiles returns the test for the files that protect-files guards, or nil if that recipe is not enforced.
func protectedFiles(pass *engine.Pass) func(path string) bool {
	for _, check := range pass.Checks {
		if guard, ok := check.Runner.(*protectFiles); ok && !check.Watches() {
			return guard.protectedFilter(pass.Root())
		}
	}
	return nil
}

// noticeAfterCall tells the user and the model what work the call has destroyed, and how to bring it back.
func noticeAfterCall(ctx context.Context, pass *engine.Pass) (hook.Reply, error) {
	saved := savedCallOf(pass).Get()
	if saved.ID == "" {
		return hook.Reply{}, nil
	}
	if gjson.Get(pass.Raw, "tool_use_id").Exists() {
		savedCallOf(pass).Delete()
	}
	defer checkpoint.ProjectAt(saved.Root).EndCall()

	// These tools replace only text that the agent quotes, which is an edit whatever it does. In the other clients,
	// an edit may be the first part of a patch that goes on to delete a file.
	if pass.Tool.IsEdit() && pass.Tool.Name != "Write" && !pass.IsPart {
		return hook.Reply{}, nil
	}
	return noticeOfLosses(ctx, pass, saved, "while this call ran")
}

func noticeOfLosses(ctx context.Context, pass *engine.Pass, saved savedCall, when string) (hook.Reply, error) {
	project := checkpoint.ProjectAt(saved.Root)
	before, err := project.Lookup(saved.ID)
	if err != nil {
		return hook.Reply{}, nil // The call has deleted the store, which config-guard is there to ask about.
	}

	// One notice is enough when several scopes or calls find the same loss, since Compare returns only what is new.
	losses, err := project.Compare(ctx, before, saved.Copies)
	if err != nil || losses.IsEmpty() {
		return hook.Reply{}, err
	}

	notice := fmt.Sprintf("work-guard: %s, work that is saved nowhere else was lost or changed: %s. ",
		when, describeLosses(pass, losses))
	if slices.ContainsFunc(losses.Files, checkpoint.File.IsLeftOut) {
		notice += "No checkpoint holds what was too large. "
	}
	notice += "To bring it back, run: sentinela restore " + saved.ID

	return hook.Reply{
		Message: notice,
		Context: "If the user did not ask for this, tell them, and do not write the work again yourself. " + notice,
	}, nil
}

// madeOutside returns the test for the files outside the project that the agent's own calls have created by name. It
// first records those that this call will create. Inside the project, the checkpoints show who made a file.
func madeOutside(pass *engine.Pass, root string) func(path string) bool {
	const maxRecorded = 50
	made := func(path string) store.Value[bool] { return engine.SessionValue[bool](pass, "made "+path) }

	if !pass.Probe && !pass.Effects().Slow {
		writes := pass.Effects().Writes().Accesses
		// A file that is moved is someone's work under a new name.
		moves := slices.ContainsFunc(writes, func(file effects.File) bool { return file.Link })
		for _, file := range writes[:min(len(writes), maxRecorded)] {
			if moves || !shell.Known(file.Path) || paths.Exists(file.Path) {
				continue
			}
			if path := paths.Physical(file.Path); !paths.Inside(root, path) {
				_ = made(path).Set(true) // At worst the user is asked.
			}
		}
	}
	return func(path string) bool { return made(path).Get() }
}
