package recipes

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"sentinela/recipes/hook"
	"sentinela/recipes/internal/proc"
	"sentinela/templates"
)

var briefing = Recipe{
	Name:    "briefing",
	Summary: "Tells the model the repository's state",
	Details: "At the start of a session the model gets the branch, ahead and behind, any merge or rebase under way, the short status " +
		"and the last commits. It takes no git lock, and shortens long lists to fit the client's cap. Each extra command gets 10 seconds.",
	Options: []Option{
		{Name: "commits", Kind: Number, Default: []string{"3"}, Example: []string{"10"}, Help: "How many commits to list"},
		{Name: "issues", Kind: Switch, Default: []string{"false"}, Example: []string{"true"}, Help: "List open issues, through gh"},
		{Name: "commands", Kind: Commands, Example: []string{"docker compose ps"}, Help: "Commands whose output to add"},
	},
	hooks: func(Use) []Hook { return on("SessionStart", "") },
	run:   runBriefing,
	missing: func(u Use, _ string) string {
		if u.isOn("issues") && onPath("gh") == nil {
			return "gh is not installed, so the briefing lists no issues. Install the GitHub CLI, or set briefing.issues=false"
		}
		return ""
	},
}

// The sections' budgets, in bytes, stay under the client's cap of 10,000 characters together.
const (
	statusBudget   = 2000
	commitsBudget  = 1800
	issuesBudget   = 1200
	commandsBudget = 3500
	briefingBudget = 9800
)

func runBriefing(c *call) (hook.Reply, error) {
	root, commands := c.root(), c.Value("commands")
	sections := make([]string, 2+len(commands))
	var reply hook.Reply
	var group sync.WaitGroup
	if c.isOn("issues") {
		group.Go(func() {
			out, err := proc.Command{Args: []string{"gh", "issue", "list", "--limit", "10"}, Dir: root, Timeout: 10 * time.Second}.Output()
			if issues := lines(out); err != nil {
				reply.Message = "sentinela: the briefing could not list issues: " + clip(plain(err.Error()), 200)
			} else {
				sections[1] = "Open issues:\n" + cmp.Or(listing(issues, len(issues), issuesBudget), "  none\n")
			}
		})
	}
	for i, command := range commands {
		group.Go(func() { sections[2+i] = commandSection(command, root, commandsBudget/len(commands)) })
	}
	sections[0] = repositorySection(root, c.text("commits"))
	group.Wait()
	reply.Context = clip(strings.TrimSpace(strings.ReplaceAll(strings.Join(sections, "\n"), "\n\n\n", "\n\n")), briefingBudget)
	return reply, nil
}

func lines(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == '\r' })
}

func commandSection(command, root string, budget int) string {
	result, err := userCommand(command, root, 10*time.Second).Run()
	outcome := ""
	switch {
	case err != nil:
		outcome = fmt.Sprintf(" (could not run: %v)", err)
	case result.TimedOut:
		outcome = " (timed out)"
	case result.Failed():
		outcome = fmt.Sprintf(" (exit %d)", result.Code)
	}
	return fmt.Sprintf("Output of `%s`%s:\n%s\n", clip(command, 100), outcome, trim(result.Output, budget))
}

func repositorySection(root, commits string) string {
	gitDir, inGit := askGit(root, "rev-parse", "--absolute-git-dir")
	if !inGit {
		return "This folder is not a git repository, or git cannot read it.\n"
	}
	out, done := askGit(root, "-c", "core.quotePath=false", "status", "--porcelain")
	status := "The working tree is clean.\n"
	if changes := lines(out); !done {
		status = "git status did not finish.\n"
	} else if len(changes) > 0 {
		status = count(len(changes), "changed file") + ":\n" + listing(changes, len(changes), statusBudget)
	}
	history := ""
	if out, _ := askGit(root, "log", "--no-show-signature", "--format=%h %s", "-n", commits); out != "" {
		history = "\nLast commits:\n" + listing(lines(out), len(lines(out)), commitsBudget)
	}
	return templates.Fill("briefing", "position", position(root)+operation(gitDir), "status", status, "commits", history)
}

func position(root string) string {
	ref, onBranch := askGit(root, "symbolic-ref", "--quiet", "HEAD")
	branch := strings.TrimPrefix(ref, "refs/heads/")
	commit, born := askGit(root, "rev-parse", "--short", "HEAD")
	switch {
	case !onBranch:
		return "HEAD is detached at " + commit + "."
	case !born:
		return "On branch " + branch + ", with no commits yet."
	}
	upstream, _ := askGit(root, "rev-parse", "--abbrev-ref", "@{upstream}")
	counts, tracking := askGit(root, "rev-list", "--left-right", "--count", "HEAD...@{upstream}")
	if !tracking {
		return "On branch " + branch + ", which has no upstream."
	}
	ahead, behind, _ := strings.Cut(counts, "\t")
	return fmt.Sprintf("On branch %s, tracking %s: ahead %s, behind %s.", branch, upstream, ahead, behind)
}

func operation(gitDir string) string {
	for _, marker := range [][2]string{
		{"rebase-merge", "rebase"}, {"rebase-apply/applying", "git am"}, {"rebase-apply", "rebase"}, {"MERGE_HEAD", "merge"},
		{"CHERRY_PICK_HEAD", "cherry-pick"}, {"REVERT_HEAD", "revert"}, {"BISECT_LOG", "bisect"},
	} {
		if _, err := os.Stat(filepath.Join(gitDir, marker[0])); err == nil {
			return " A " + marker[1] + " is in progress."
		}
	}
	return ""
}
