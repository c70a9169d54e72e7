// Package session holds the recipes that speak at the start and end of a session or a turn.
package session

import (
	"cmp"
	"fmt"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"sentinela/internal/client/hook"
	"sentinela/internal/engine"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/proc"
	"sentinela/internal/sys/repo"
	"sentinela/internal/sys/text"
	"sentinela/internal/toolchain"
	"sentinela/templates"
)

// Briefing declares the recipe that tells the model, at the start of a session, what state the repository is in.
var Briefing = &engine.Recipe{
	Name:          "briefing",
	Summary:       "Tells the model the repository's state",
	Job:           engine.Informs,
	Story:         "A session starts, and the model knows the branch, the changed files and the last commits.",
	DetectPattern: `^SessionStart .*git (status|log)`,
	Details: "At the start of a session the model gets the branch, ahead and behind, any merge or rebase under " +
		"way, the short status and the last commits. It takes no git lock, and shortens long lists to fit the " +
		"client's cap. Each extra command gets 10 seconds.",
	Default: &briefing{Commits: 3},
	Example: &briefing{Commits: 10, Issues: true, Commands: engine.CommandList{"docker compose ps"}},
}

// briefing holds the recipe's options.
type briefing struct {
	Commits  int                `help:"How many commits to list"`
	Issues   bool               `help:"List open issues, through gh"`
	Commands engine.CommandList `help:"Commands whose output to add"`
}

func (*briefing) Hooks() []engine.Hook {
	return []engine.Hook{{Event: hook.SessionStart, Stage: engine.Verify}}
}

// Missing warns if issues are wanted but the GitHub CLI is not installed.
func (o *briefing) Missing(_, _ string) string {
	if _, err := exec.LookPath("gh"); o.Issues && err != nil {
		return "gh is not installed, so the briefing lists no issues. " +
			"Install the GitHub CLI, or set briefing.issues=false"
	}
	return ""
}

// These are the sizes of the sections in bytes. Together they stay under the client's cap of 10,000 characters.
const (
	statusBudget   = 2000
	commitsBudget  = 1800
	issuesBudget   = 1200
	commandsBudget = 3500
	briefingBudget = 9800
)

// commandTimeout applies to gh and to each of the extra commands.
const commandTimeout = 10 * time.Second

// Run gathers the sections at the same time, so that the session waits only for the slowest.
func (o *briefing) Run(pass *engine.Pass) (hook.Reply, error) {
	var reply hook.Reply
	var issues string
	var issuesErr error
	outputs := make([]string, len(o.Commands))

	var group sync.WaitGroup
	if o.Issues {
		group.Go(func() { issues, issuesErr = issuesSection(pass) })
	}
	for i, command := range o.Commands {
		group.Go(func() { outputs[i] = commandSection(pass, command, commandsBudget/len(o.Commands)) })
	}
	repository := repositorySection(pass.Root(), o.Commits)
	group.Wait()

	if issuesErr != nil {
		reply = engine.Tell("the briefing could not list issues: %s", text.Clip(text.Plain(issuesErr.Error()), 200))
	}
	sections := strings.Join(append([]string{repository, issues}, outputs...), "\n")
	reply.Context = text.Clip(strings.TrimSpace(strings.ReplaceAll(sections, "\n\n\n", "\n\n")), briefingBudget)
	return reply, nil
}

// issuesSection lists up to ten open issues.
func issuesSection(pass *engine.Pass) (string, error) {
	out, err := proc.Command{
		Args:    []string{"gh", "issue", "list", "--limit", "10"},
		Dir:     pass.Root(),
		Timeout: commandTimeout,
		Context: pass.Context,
	}.Output()
	if err != nil {
		return "", err
	}

	issues := text.Lines(out)
	return "Open issues:\n" + cmp.Or(text.Listing(issues, len(issues), issuesBudget), "  none\n"), nil
}

// commandSection runs one of the extra commands, and returns about budget bytes of its output. A failure is reported in
// the heading, since that too tells the model something about the project.
func commandSection(pass *engine.Pass, command string, budget int) string {
	result, err := toolchain.Script(pass.Context, command, pass.Root(), commandTimeout).Run()

	outcome := ""
	switch {
	case err != nil:
		outcome = fmt.Sprintf(" (could not run: %v)", err)
	case result.TimedOut:
		outcome = " (timed out)"
	case result.Failed():
		outcome = fmt.Sprintf(" (exit %d)", result.Code)
	}
	return fmt.Sprintf("Output of `%s`%s:\n%s\n", text.Clip(command, 100), outcome, text.Trim(result.Output, budget))
}

// repositorySection describes the branch, the changed files and the last commits.
func repositorySection(root string, commits int) string {
	gitDir, inGit := repo.Ask(root, "rev-parse", "--absolute-git-dir")
	if !inGit {
		return "This folder is not a git repository, or git cannot read it.\n"
	}
	return templates.Fill("briefing",
		"position", describeBranch(root)+describeOperation(gitDir),
		"status", describeChanges(root),
		"commits", describeCommits(root, commits))
}

// describeChanges lists the changed files as "git status --short" does.
func describeChanges(root string) string {
	status, ok := repo.Ask(root, "-c", "core.quotePath=false", "status", "--porcelain")
	changes := text.Lines(status)
	switch {
	case !ok:
		return "git status did not finish.\n"
	case len(changes) == 0:
		return "The working tree is clean.\n"
	}
	return text.Count(len(changes), "changed file") + ":\n" + text.Listing(changes, len(changes), statusBudget)
}

// describeCommits lists the last commits, or returns "" if there are none.
func describeCommits(root string, length int) string {
	out, _ := repo.Ask(root, "log", "--no-show-signature", "--format=%h %s", "-n", strconv.Itoa(length))
	commits := text.Lines(out)
	if len(commits) == 0 {
		return ""
	}
	return "\nLast commits:\n" + text.Listing(commits, len(commits), commitsBudget)
}

// describeBranch returns a sentence about the current branch and how it compares with its upstream.
func describeBranch(root string) string {
	ref, onBranch := repo.Ask(root, "symbolic-ref", "--quiet", "HEAD")
	branch := strings.TrimPrefix(ref, "refs/heads/")
	commit, hasCommit := repo.Ask(root, "rev-parse", "--short", "HEAD")
	switch {
	case !onBranch:
		return "HEAD is detached at " + commit + "."
	case !hasCommit:
		return "On branch " + branch + ", with no commits yet."
	}

	upstream, _ := repo.Ask(root, "rev-parse", "--abbrev-ref", "@{upstream}")
	counts, tracking := repo.Ask(root, "rev-list", "--left-right", "--count", "HEAD...@{upstream}")
	if !tracking {
		return "On branch " + branch + ", which has no upstream."
	}
	ahead, behind, _ := strings.Cut(counts, "\t")
	return fmt.Sprintf("On branch %s, tracking %s: ahead %s, behind %s.", branch, upstream, ahead, behind)
}

// describeOperation returns a sentence about an unfinished merge, rebase or the like, with a space before it, or "".
func describeOperation(gitDir string) string {
	// The order matters, because "git am" and a rebase both use the folder rebase-apply.
	for _, marker := range []struct{ file, operation string }{
		{"rebase-merge", "rebase"},
		{"rebase-apply/applying", "git am"},
		{"rebase-apply", "rebase"},
		{"MERGE_HEAD", "merge"},
		{"CHERRY_PICK_HEAD", "cherry-pick"},
		{"REVERT_HEAD", "revert"},
		{"BISECT_LOG", "bisect"},
	} {
		if paths.Exists(filepath.Join(gitDir, marker.file)) {
			return " A " + marker.operation + " is in progress."
		}
	}
	return ""
}
