// Package forge recognises the ways to write to a remote branch without git. A forge is a host of repositories, such as
// GitHub, GitLab or Gitea.
//
// [OfCommand] reads a forge's command line (gh, glab, hub and tea), calls to its REST or GraphQL API through those
// programs or curl, and other version-control programs (jj, sl, hg and gt). Each change that it finds is a [Write],
// which is also how package mcp describes a forge's MCP tools. The package never contacts a server, so a branch that
// only the server can name is unknown.
package forge

import (
	"slices"
	"strings"

	"sentinela/internal/effects/shell"
	"sentinela/internal/sys/getopt"
	"sentinela/internal/sys/wordlist"
)

// Write is a change to a remote branch.
type Write struct {
	// Branch may be partly [shell.Unknown]. It is "" for the default branch, and for a merge.
	Branch string
	// Project is "owner/name", if the call gives it.
	Project string
	Forced  bool
	// Merge is set for the merge of a pull request, whose base only the server knows.
	Merge bool
	// Bypass is set for a merge that goes past the required reviews and checks.
	Bypass bool
}

// IsProgram reports whether a program is a forge's client or a version-control program that [OfCommand] models. The
// general web client curl is modelled too, but does not count.
func IsProgram(name string) bool { return wordlist.Has("gh hub glab tea gt jj sl hg", name) }

// OfCommand lists the writes that a program would make.
func OfCommand(cmd *shell.Command) []Write {
	args := cmd.Args[1:]
	if cmd.Name == "curl" {
		return curl(cmd)
	}
	if !IsProgram(cmd.Name) || slices.Contains(args, "--help") || slices.Contains(args, "--dry-run") {
		return nil
	}

	switch cmd.Name {
	case "jj":
		return jujutsu(args)
	case "sl", "hg":
		return mercurial(args)
	case "gt":
		if verb, _ := getopt.Shift(args); verb == "merge" {
			return []Write{{Merge: true}}
		}
		return nil
	}
	return forgeCommand(cmd)
}

// forgeCommand reads gh, glab, hub and tea.
func forgeCommand(cmd *shell.Command) []Write {
	args := cmd.Args[1:]
	if len(args) > 0 && args[0] == "api" {
		return apiCommand(cmd)
	}

	const spec = "-R= --repo= -b= --branch= --body= -t= --subject= --title= " +
		"-F= --body-file= --source="
	o := getopt.Parse(args, spec)
	noun, verb := o.Operand(0), o.Operand(1)
	if verb == "sync" { // Here -s names the source, while in gh pr merge it stands for --squash.
		o = getopt.Parse(args, spec+" -s=")
	}
	isOn := func(flag string) bool { return o.Has(flag) && o.Value(flag) != "false" }

	switch {
	case o.Has("--disable-auto", "-h"):
	case wordlist.Has("pr mr pull pulls", noun) && wordlist.Has("merge accept", verb):
		return []Write{{Merge: true, Bypass: isOn("--admin"), Project: o.Value("-R", "--repo")}}
	case noun == "mr" && wordlist.Has("create new", verb) && isOn("--auto-merge"):
		return []Write{{Merge: true, Project: o.Value("-R", "--repo")}}
	// With no argument, gh repo sync updates the local repository.
	case noun == "repo" && verb == "sync" && o.Operand(2) != "":
		return []Write{{Branch: o.Value("-b", "--branch"), Project: o.Operand(2), Forced: o.Has("--force")}}
	}
	return nil
}

// jujutsu reads jj git push, which always pushes with a lease.
func jujutsu(args []string) (writes []Write) {
	const spec = "-R= --repository= --config= -b= --bookmark= --branch= --named= " +
		"--remote= -c= --change= -r= --revisions= -m= --message="
	o := getopt.Parse(args, spec)
	// The value of an option that is not in the spec may come first, as in jj --color never git push.
	if i := slices.Index(o.Operands, "git"); i < 0 || o.Operand(i+1) != "push" || o.Operand(0) == "help" {
		return nil
	}

	for _, pattern := range o.Values("-b", "--bookmark", "--branch", "--named") {
		name, _, _ := strings.Cut(pattern, "=")
		name = strings.TrimPrefix(strings.TrimPrefix(name, "exact:"), "glob:")
		// Another kind of pattern, such as regex:x or "a | b", may match any bookmark.
		if strings.ContainsAny(name, ":|&~()?[{\"' ") {
			name = "*"
		}
		writes = append(writes, Write{Branch: strings.ReplaceAll(name, "*", shell.Unknown)})
	}

	// With --change, jj pushes a new bookmark. With no selection, only jj knows which bookmarks have moved.
	isSelected := len(writes) > 0 || o.Has("-c", "--change")
	if !isSelected || o.Has("--all", "--tracked", "--deleted", "-r", "--revisions") {
		writes = append(writes, Write{Branch: shell.Unknown})
	}
	return writes
}

// mercurial reads the push of Sapling and of Mercurial.
func mercurial(args []string) (writes []Write) {
	const spec = "-R= --repository= --cwd= --config= --color= " +
		"-t= --to= -B= --bookmark= -b= --branch= --delete= -r= --rev="
	o := getopt.Parse(args, spec)
	if o.Operand(0) != "push" {
		return nil
	}

	names := o.Values("-t", "--to", "-B", "--bookmark", "-b", "--branch", "--delete")
	if len(names) == 0 {
		names = []string{shell.Unknown}
	}
	for _, name := range names {
		name = strings.TrimPrefix(strings.TrimPrefix(name, "remote/"), "origin/")
		if name == "" || name == "." { // The dot stands for the active bookmark.
			name = shell.Unknown
		}
		writes = append(writes, Write{Branch: name, Forced: o.Has("-f", "--force")})
	}
	return writes
}
