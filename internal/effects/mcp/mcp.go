// Package mcp works out what a tool of a Model Context Protocol server would do.
//
// Servers declare nothing that a hook can see, so the package goes by the words in the tool's name and the usual names
// of its inputs. For example, mcp__fs__delete_file with the input "path" is taken to remove that file. [Parse] returns
// a [Call], whose methods give the command line that the tool would run, the branches that it would change on a forge,
// and the files that it would access.
package mcp

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"sentinela/internal/effects/files"
	"sentinela/internal/effects/forge"
	"sentinela/internal/effects/shell"
	"sentinela/internal/sys/lists"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/shellwords"
	"sentinela/internal/sys/wordlist"
)

// Prefix starts the name of every MCP tool.
const Prefix = "mcp__"

// Call is one call of an MCP tool.
type Call struct {
	server []string                // These are the words of the server's name, in lower case.
	tool   []string                // These are the words of the tool's name, in lower case.
	inputs map[string]gjson.Result // The keys are in lower case and without separators, as in "filepath".
}

// Parse reads a tool's name, such as mcp__github__push_files, and its input as JSON.
func Parse(name, input string) Call {
	server, tool, _ := strings.Cut(strings.TrimPrefix(name, Prefix), "__")
	call := Call{server: words(server), tool: words(tool), inputs: map[string]gjson.Result{}}
	for key, value := range gjson.Parse(input).ForEach {
		call.inputs[strings.Join(words(key.Str), "")] = value
	}
	return call
}

// words splits a name in snake_case, kebab-case or camelCase into lower-case words.
func words(name string) []string {
	var spaced strings.Builder
	previous := ' '
	for _, r := range name {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		previous = r
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// anyOf reports whether one of the words is in a list, which is separated by spaces.
func anyOf(words []string, list string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return wordlist.Has(list, word) })
}

// nameHas reports whether the tool's name has one of the words.
func (c Call) nameHas(list string) bool { return anyOf(c.tool, list) }

// input returns the first of the named inputs that is a string or a number, or "".
func (c Call) input(names string) string {
	for name := range strings.FieldsSeq(names) {
		if value := c.inputs[name]; value.Type == gjson.String || value.Type == gjson.Number {
			return value.String()
		}
	}
	return ""
}

const (
	readingVerbs  = "get list read search find view show open cat head tail fetch download check preview diff"
	writingVerbs  = "write edit create update append prepend replace insert patch apply save put set modify upload push"
	removingVerbs = "delete remove rm unlink trash"
	movingVerbs   = "move rename mv"
	copyingVerbs  = "copy cp"
)

// verb returns the first word of the tool's name that says what it does: get_commit_update only reads.
func (c Call) verb() string {
	const verbs = readingVerbs + " " + writingVerbs + " " + removingVerbs + " " + movingVerbs + " " + copyingVerbs
	return lists.First(c.tool, func(word string) bool { return wordlist.Has(verbs+" merge accept commit", word) })
}

// verbIs reports whether the tool's verb is one of the given verbs.
func (c Call) verbIs(verbs string) bool { return wordlist.Has(verbs, c.verb()) }

func (c Call) isDryRun() bool { return c.inputs["dryrun"].Bool() }

// Script returns the command line that the tool would run on this machine, or "" if it is not that kind of tool.
func (c Call) Script() string {
	const elsewhere = "ssh remote docker container pod kubernetes k8s sandbox sql redis database"
	if c.isDryRun() || c.nameHas(elsewhere) || anyOf(c.server, elsewhere) {
		return ""
	}

	isGitServersPush := slices.Equal(c.tool, []string{"push"}) && anyOf(c.server, "git")

	script := ""
	switch {
	case c.nameHas("git") && c.verbIs("push"), isGitServersPush:
		script = c.gitPush()
	case c.nameHas("run execute exec start shell bash terminal"):
		script = c.input("command cmd")
		for _, arg := range c.inputs["args"].Array() {
			script += " " + shellwords.Quote(arg.String())
		}
	}

	if dir := c.input("cwd workdir workingdirectory directory repopath path"); dir != "" && script != "" {
		return "cd " + shellwords.Quote(dir) + "\n" + script
	}
	return script
}

// gitPush spells a git server's push as the command that it stands for.
func (c Call) gitPush() string {
	script := "git push"
	if c.inputs["force"].Bool() {
		script += " --force"
	}

	remote := c.input("remote remotename")
	refspec := c.input("refspec branch branchname")
	if target := c.input("remotebranch"); target != "" {
		refspec = cmp.Or(refspec, "HEAD") + ":" + target
	}

	switch {
	case refspec != "":
		return script + " " + shellwords.Quote(cmp.Or(remote, "origin")) + " " + shellwords.Quote(refspec)
	case remote != "":
		return script + " " + shellwords.Quote(remote)
	}
	return script
}

// BranchWrites lists what the tool would change on a forge.
func (c Call) BranchWrites() []forge.Write {
	write := forge.Write{
		Branch:  strings.TrimPrefix(strings.TrimPrefix(c.input("branch branchname ref"), "refs/"), "heads/"),
		Project: strings.TrimPrefix(c.input("owner")+"/"+c.input("repo repository reposlug projectid"), "/"),
		Forced:  c.inputs["force"].Bool(),
	}

	isAboutRequest := c.nameHas("pull pr mr request")
	changes := c.verbIs(writingVerbs) || c.verbIs(removingVerbs) || c.verbIs("commit")
	hasTarget := write.Branch != "" || c.input("owner") != ""
	isDiscussion := isAboutRequest || c.nameHas("comment status protection review note notification")
	namesRemoteBranch := write.Branch != "" && write.Project != ""

	switch {
	case c.isDryRun():
	case isAboutRequest && (c.verbIs("accept") || c.merges()):
		return []forge.Write{{Merge: true, Project: write.Project, Bypass: c.inputs["admin"].Bool()}}
	case isDiscussion || !changes || !hasTarget:
	case c.nameHas("file files contents"),
		write.Branch != "" && c.verbIs("push"),
		namesRemoteBranch && c.nameHas("commit ref reference"),
		namesRemoteBranch && c.nameHas("branch") && c.verbIs(removingVerbs):
		return []forge.Write{write}
	}
	return nil
}

// merges reports whether the tool merges, as merge_merge_request does and approve_merge_request does not.
func (c Call) merges() bool {
	name := strings.ReplaceAll(strings.Join(c.tool, " "), "merge request", "request")
	return wordlist.Has(name, "merge") && !c.verbIs(readingVerbs) && !c.nameHas("disable cancel")
}

// Files lists the files that the tool would use, for a call that starts in dir.
func (c Call) Files(dir string) (accesses []files.Access) {
	const (
		subjects = "path paths filepath filepaths file files filename relativepath pathinproject absolutepath " +
			"targetfile notebookpath directory dirpath edits actions"
		sources      = "source src from sourcepath oldpath"
		destinations = "destination dest to target destinationpath targetpath newpath"
		outputs      = "outputpath outputfile savepath"
	)
	add := func(kind files.Access, inputs string) {
		for name := range strings.FieldsSeq(inputs) {
			for _, path := range pathsIn(c.inputs[name]) {
				kind.Path = shell.Join(dir, path)
				accesses = append(accesses, kind)
			}
		}
	}
	written := files.Access{Write: true}
	removed := files.Access{Write: true, Tree: true, Link: true}

	// A review's comment on a file, or an upload of one, does not change it.
	onlyRefers := c.nameHas("comment review issue note thread attachment") || c.verbIs("upload")
	switch {
	case c.isDryRun() || onlyRefers:
		add(files.Access{}, subjects)
	case c.verbIs(removingVerbs):
		add(removed, subjects)
	case c.verbIs(movingVerbs):
		add(removed, subjects+" "+sources)
		add(written, destinations)
	case c.verbIs(copyingVerbs):
		add(files.Access{Tree: true}, subjects+" "+sources)
		add(written, destinations)
	case c.verbIs(writingVerbs) && !c.nameHas("directory folder"):
		add(written, subjects+" "+outputs)
	default:
		add(files.Access{}, subjects)
		add(written, outputs)
	}
	return accesses
}

// pathsIn returns the paths in an input, which is a string, a list of strings, or a list of objects with a path each.
func pathsIn(value gjson.Result) (found []string) {
	for _, item := range value.Array() {
		path := item.Str
		if item.IsObject() {
			path = cmp.Or(item.Get("path").Str, item.Get("file_path").Str, item.Get("filePath").Str)
		}
		if path != "" {
			found = append(found, paths.ExpandHome(strings.TrimPrefix(path, "file://")))
		}
	}
	return found
}
