// Package mcp works out what an MCP tool would do. Servers declare nothing that a hook can see, so it goes by the
// words in the tool's name and the usual names of its inputs.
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
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/shellwords"
	"sentinela/internal/sys/wordlist"
)

// Prefix starts the name of every MCP tool.
const Prefix = "mcp__"

// Call is one use of an MCP tool.
type Call struct {
	server []string // the words of its name
	tool   []string
	inputs map[string]gjson.Result // by name, in lower case and without separators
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

// words splits snake_case, kebab-case and camelCase.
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

func anyOf(words []string, list string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return wordlist.Has(list, word) })
}

// says reports whether the tool's name has one of the words.
func (c Call) says(list string) bool { return anyOf(c.tool, list) }

// text returns the first of the inputs that is given.
func (c Call) text(names string) string {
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
	const others = "merge accept commit"
	for _, word := range c.tool {
		for _, list := range []string{readingVerbs, writingVerbs, removingVerbs, movingVerbs, copyingVerbs, others} {
			if wordlist.Has(list, word) {
				return word
			}
		}
	}
	return ""
}

func (c Call) does(verbs string) bool { return wordlist.Has(verbs, c.verb()) }

func (c Call) isDryRun() bool { return c.inputs["dryrun"].Bool() }

// Script returns the command line that the tool would run on this machine, if it is that kind of tool.
func (c Call) Script() string {
	const elsewhere = "ssh remote docker container pod kubernetes k8s sandbox sql redis database"
	if c.isDryRun() || c.says(elsewhere) || anyOf(c.server, elsewhere) {
		return ""
	}

	script := ""
	switch {
	case c.says("git") && c.does("push") || slices.Equal(c.tool, []string{"push"}) && anyOf(c.server, "git"):
		script = c.gitPush()
	case c.says("run execute exec start shell bash terminal"):
		script = c.text("command cmd")
		for _, arg := range c.inputs["args"].Array() {
			script += " " + shellwords.Quote(arg.String())
		}
	}

	if dir := c.text("cwd workdir workingdirectory directory repopath path"); dir != "" && script != "" {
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

	remote := c.text("remote remotename")
	refspec := c.text("refspec branch branchname")
	if target := c.text("remotebranch"); target != "" {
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
		Branch:  strings.TrimPrefix(strings.TrimPrefix(c.text("branch branchname ref"), "refs/"), "heads/"),
		Project: strings.TrimPrefix(c.text("owner")+"/"+c.text("repo repository reposlug projectid"), "/"),
		Forced:  c.inputs["force"].Bool(),
	}

	isAboutRequest := c.says("pull pr mr request")
	changes := c.does(writingVerbs) || c.does(removingVerbs) || c.does("commit")
	hasTarget := write.Branch != "" || c.text("owner") != ""

	switch {
	case c.isDryRun():
	case isAboutRequest && (c.does("accept") || c.merges()):
		return []forge.Write{{Merge: true, Project: write.Project, Bypass: c.inputs["admin"].Bool()}}
	case isAboutRequest || !changes || !hasTarget || c.says("comment status protection review note notification"):
	case c.says("file files contents"),
		write.Branch != "" && c.does("push"),
		write.Branch != "" && write.Project != "" && c.says("commit ref reference"),
		write.Branch != "" && write.Project != "" && c.says("branch") && c.does(removingVerbs):
		return []forge.Write{write}
	}
	return nil
}

// merges tells merge_merge_request and merge_pull_request from approve_merge_request.
func (c Call) merges() bool {
	name := strings.ReplaceAll(strings.Join(c.tool, " "), "merge request", "request")
	return wordlist.Has(name, "merge") && !c.does(readingVerbs) && !c.says("disable cancel")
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
	onlyRefers := c.says("comment review issue note thread attachment") || c.does("upload")
	switch {
	case c.isDryRun() || onlyRefers:
		add(files.Access{}, subjects)
	case c.does(removingVerbs):
		add(removed, subjects)
	case c.does(movingVerbs):
		add(removed, subjects+" "+sources)
		add(written, destinations)
	case c.does(copyingVerbs):
		add(files.Access{Tree: true}, subjects+" "+sources)
		add(written, destinations)
	case c.does(writingVerbs) && !c.says("directory folder"):
		add(written, subjects+" "+outputs)
	default:
		add(files.Access{}, subjects)
		add(written, outputs)
	}
	return accesses
}

// pathsIn returns the paths in a string, or in a list of strings or of objects that each have one.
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
