package guards

import (
	"path/filepath"
	"slices"
	"strings"

	"sentinela/internal/client/hook"
	"sentinela/internal/effects"
	"sentinela/internal/effects/shell"
	"sentinela/internal/engine"
	"sentinela/internal/sys/getopt"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/repo"
)

// ProtectFiles is the recipe that keeps the agent from changing, and optionally from reading, the files that it lists.
var ProtectFiles = &engine.Recipe{
	Name:          "protect-files",
	Summary:       "Denies changes to protected files",
	Job:           engine.Guards,
	Story:         "`echo KEY=1 >> .env` is denied, and so is an edit. `.env.example` stays open.",
	DetectPattern: `^PreToolUse ((.*[^\w\\])?\\*\.env\b|.*protect[-_]files)`,
	Details: "It covers the file tools, MCP tools and the shell: redirects, tee, sed -i, cp, mv, rm, dd, git " +
		"restore, git clean, globs, and removing a folder that holds a protected file. Paths are compared after " +
		"resolving `..`, symlinks and Windows separators. Outside the project's repository, a file is protected " +
		"from changes only by a pattern that starts with `~/`, `../` or `**/`. A file that does not exist yet may " +
		"be copied from its example, as by `cp .env.example .env.local`.",
	Default: defaultProtectFiles(),
	Example: &protectFiles{
		Paths:  engine.NameList{".env", "secrets/", "*.pem"},
		Except: engine.NameList{".env.test"},
		Reads:  true,
	},
	Suggest:  suggestProtectFiles,
	TakeOver: takeOverPaths,
}

// protectFiles holds the options of [ProtectFiles].
type protectFiles struct {
	Paths  engine.NameList `required:"true" help:"Files to protect, as in .gitignore"`
	Except engine.NameList `help:"Files to leave unprotected all the same"`
	Reads  bool            `help:"Deny reading them too"`
	engine.Watchable
}

func (g *protectFiles) Hooks() []engine.Hook {
	if g.Reads {
		return guardHooks(writingTools + "|Read|Grep")
	}
	return guardHooks(writingTools)
}

// FallbackPattern matches the calls of the writing tools that name a protected path.
func (g *protectFiles) FallbackPattern() string {
	expressions := engine.PathExpressions(g.Paths)
	if len(expressions) == 0 {
		return ""
	}
	return engine.PayloadPattern(writingTools, expressions...)
}

// Canary returns a write to the first of the paths that except does not leave open.
func (g *protectFiles) Canary() (hook.ToolCall, bool) {
	protected := g.protectedFilter("/project")
	for _, pattern := range g.Paths {
		if call := engine.WriteTo(pattern); protected("/project/" + call.Path) {
			return call, true
		}
	}
	return hook.ToolCall{}, false
}

// Run denies a call that would reach a protected file, and asks about a call for which that cannot be told.
func (g *protectFiles) Run(pass *engine.Pass) (hook.Reply, error) {
	files := g.filesOf(pass.Effects())
	match := g.find(pass, slices.DeleteFunc(slices.Clone(files.Accesses), func(use effects.File) bool {
		return startsFromExample(use, files.Accesses)
	}))

	switch {
	case match.Found != "" && match.Write:
		return engine.Deny("protect-files: %s is protected, and this would change, move or delete it. "+
			"Ask the user to make that change.", shown(pass, match.Found)), nil
	case match.Found != "":
		return engine.Deny("protect-files: %s is protected, and this would read it. "+
			"Ask the user for what you need from it.", shown(pass, match.Found)), nil
	case match.TooLarge != "":
		return engine.Ask("protect-files cannot check this command: %s holds too many files to search.",
			effects.Readable(match.TooLarge)), nil
	}

	return pass.AskIfUnparsed(files.Gaps, engine.Keywords(g.Paths)...), nil
}

// startsFromExample reports whether a use creates a file that does not exist yet as a copy of its example, as in `cp
// .env.example .env.local`. An example that one of the call's uses writes could hold anything, and does not count.
func startsFromExample(use effects.File, all []effects.File) bool {
	if !use.Write || use.By == nil || use.By.Name != "cp" || !shell.Known(use.Path) {
		return false
	}
	o := getopt.Parse(use.By.Args, "--link --symbolic-link")
	isCopy := len(o.Operands) == 2 && !o.Has("-l", "-s", "--link", "--symbolic-link")
	if !isCopy || paths.Exists(use.Path) || paths.IsLink(use.Path) {
		return false
	}

	example := shell.Join(use.By.Dir, o.Operand(0))
	name := filepath.Base(example)
	stem := strings.NewReplacer(".example", "", ".sample", "", ".template", "", ".dist", "").Replace(name)
	isWritten := func(other effects.File) bool { return other.Write && filepath.Base(other.Path) == name }
	return stem != name && strings.HasPrefix(filepath.Base(use.Path), stem) &&
		paths.IsFile(example) && !slices.ContainsFunc(all, isWritten)
}

// find returns the first use that reaches a protected file. A bare name such as .env is protected from changes only in
// the project's checkouts, but from being read anywhere.
func (g *protectFiles) find(pass *engine.Pass, uses []effects.File) (match effects.Match) {
	if len(uses) == 0 { // Most calls use no file, and need not pay for building the filters.
		return match
	}

	anywhere := g.protectedFilter(pass.Root(), pass.Project)
	inProject := g.pathFilter(true, pass.Root(), pass.Project)
	isInCheckout := func(path string) bool {
		return inProject(path) || repo.Find(pass.Project).IsSameAs(repo.Find(filepath.Dir(path)))
	}

	return effects.Files{Accesses: uses}.Find(pass.Project, func(use effects.File, path string) bool {
		return anywhere(path) && (!use.Write || isInCheckout(path))
	})
}

// filesOf returns the uses of files that the guard is about: the writes and, with the option reads, the reads too.
func (g *protectFiles) filesOf(call *effects.Effects) effects.Files {
	if g.Reads {
		return call.ReadsAndWrites()
	}
	return call.Writes()
}

// protectedFilter returns a function that reports whether a path is protected, with the patterns taken relative to each
// of the roots. A protected name that is a symlink protects its target too.
func (g *protectFiles) protectedFilter(roots ...string) func(path string) bool {
	return g.pathFilter(false, roots...)
}

// pathFilter is like [protectFiles.protectedFilter]. If confined is set, a bare name such as .env matches only inside
// the roots.
func (g *protectFiles) pathFilter(confined bool, roots ...string) func(path string) bool {
	for _, root := range roots {
		// A root may be reached through a symlink, so both of its spellings count.
		roots = append(roots, paths.Physical(root))
	}
	roots = slices.Compact(roots)

	var targets []string
	for _, pattern := range g.Paths {
		link := filepath.Join(roots[len(roots)-1], pattern)
		if !strings.ContainsAny(pattern, "*?[{!") && paths.IsLink(link) {
			targets = append(targets, paths.Physical(link))
		}
	}

	var tests []func(path string) bool
	for _, root := range roots {
		listed := paths.Patterns{Root: root, Lines: g.Paths, Confined: confined}.Matcher()
		excepted := paths.Patterns{Root: root, Lines: g.Except}.Matcher()
		tests = append(tests, func(path string) bool { return listed(path) && !excepted(path) })
	}

	return func(path string) bool {
		return slices.Contains(targets, path) ||
			slices.ContainsFunc(tests, func(protected func(string) bool) bool { return protected(path) })
	}
}
