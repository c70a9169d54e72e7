package loss

import (
	"os"
	"slices"
	"strings"

	"sentinela/internal/effects"
	"sentinela/internal/effects/shell"
	"sentinela/internal/sys/getopt"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/repo"
)

// mayDestroy is the test that every call pays for. It starts no program.
func mayDestroy(call *effects.Effects, disk *disk) bool {
	for _, path := range call.Truncated {
		if path == shell.Unknown {
			return true // find has yet to say which files
		}
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Size() > 0 {
			if !disk.isDisposable(paths.Physical(path)) {
				return true
			}
		}
	}

	var trial *world
	for _, command := range call.Commands {
		switch {
		case command.Git != nil:
			if gitMayDestroy(command) {
				return true
			}
		case removes(command.Name):
			return true
		case fileProgram(command.Name) != nil:
			if slices.ContainsFunc(command.Args, isUnlisted) {
				return true
			}
			if trial == nil {
				trial = newWorld(disk)
				trial.opaque = true // any source may exist by then
				trial.createMissing(call.Truncated)
			}
			trial.run(program{name: command.Name, args: command.Args, dir: command.Dir})
		}
	}
	return trial != nil && (trial.unsure || len(trial.destroyed(takeSurvey(trial))) > 0)
}

// isUnlisted reports whether an argument stands for files that find has yet to list, or the line has yet to make.
func isUnlisted(arg string) bool { return arg == shell.Unknown || strings.HasSuffix(arg, "/*") }

func (w *world) createMissing(files []string) {
	for _, path := range files {
		path = w.resolve(path)
		if w.at(path) == nil {
			w.put(path, &node{})
		}
	}
}

// hasUnknownTargets reports whether it is worth searching the disk for what find and its like would list.
func hasUnknownTargets(call *effects.Effects) bool {
	isUnknown := func(value string) bool { return !shell.Known(value) }
	for _, c := range call.Commands {
		acts := fileProgram(c.Name) != nil || c.Git != nil && gitMayDestroy(c)
		if acts && (isUnknown(c.Dir) || slices.ContainsFunc(c.Args, isUnknown)) {
			return true
		}
	}
	return slices.ContainsFunc(call.Truncated, isUnknown)
}

func gitMayDestroy(command *effects.Command) bool {
	const spec = "-b= -c= -m= -o= --force --delete --abort --discard-changes --force-create --cached"
	o := getopt.Parse(command.Git[1:], spec)
	forced := o.Has("-f", "--force")

	switch command.Git[0] {
	case "restore", "reset", "update-ref":
		return true
	case "clean":
		return !o.Has("-n", "--dry-run")
	case "checkout", "switch":
		return forced || o.Has("-B", "-C", "--force-create", "--discard-changes") ||
			command.Git[0] == "checkout" && mayNamePaths(command.GitCwd, o) || isDetached(command.GitCwd)
	case "branch":
		return forced || o.Has("-D", "-M", "-C")
	case "tag":
		return forced || o.Has("-d", "--delete")
	case "stash":
		return o.Operand(0) == "drop" || o.Operand(0) == "clear"
	case "reflog":
		return o.Operand(0) == "expire"
	case "worktree":
		return o.Operand(0) == "remove" || o.Has("-B")
	case "merge", "rebase", "cherry-pick", "revert", "am":
		return o.Has("--abort", "--skip", "--onto")
	case "rm":
		return forced || o.Has("--cached") // otherwise git itself refuses to lose a change
	case "mv", "checkout-index", "submodule":
		return forced
	case "read-tree":
		return o.Has("--reset")
	case "apply":
		return o.Has("-R", "--reverse")
	case "fetch":
		return slices.ContainsFunc(o.Operands, func(refspec string) bool {
			return strings.Contains(refspec, ":") && (forced || refspec[0] == '+')
		})
	case "push":
		return forced || o.Has("-d", "--delete", "--force-with-lease") || slices.ContainsFunc(o.Operands, replacesRef)
	}
	return false
}

func replacesRef(refspec string) bool {
	return strings.HasPrefix(refspec, "+") || strings.HasPrefix(refspec, ":")
}

func mayNamePaths(dir string, o getopt.Options) bool {
	name := o.Operand(0)
	if len(o.Operands) != 1 || o.Dashes == 0 {
		return len(o.Operands) > 0 || o.Has("--pathspec-from-file")
	}
	return strings.ContainsAny(name, ":*?["+shell.Unknown) || paths.Exists(shell.Join(dir, name))
}

// isDetached reports whether leaving HEAD may leave commits behind. With refs in a reftable, only git can tell.
func isDetached(dir string) bool {
	r := repo.Find(paths.Physical(dir))
	head := repo.ReadLine(r.GitDir + "/HEAD")
	return r.GitDir != "" && (!strings.HasPrefix(head, "ref: ") || strings.HasSuffix(head, "/.invalid"))
}
