package loss

import (
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"sentinela/internal/effects"
	"sentinela/internal/effects/git"
	"sentinela/internal/effects/shell"
	"sentinela/internal/sys/getopt"
)

const (
	fewWorlds = 8
	maxWorlds = 100
	stepFact  = "loss:step"
)

// step is one change to a world. The steps of a line form a tree, which forks where the line can go two ways.
type step struct {
	before *step
	apply  func(*world) shell.Status
	// removal is set if all that it does is to remove files.
	removal bool
}

// onlyRemovesSince reports whether the way from an earlier step to this one holds nothing but removals.
func (s *step) onlyRemovesSince(earlier *step) bool {
	for s != earlier && s != nil && s.removal {
		s = s.before
	}
	return s == earlier
}

// follower keeps a world for each way through a line. The walk's facts tell which way it is on.
type follower struct {
	disk    *disk
	answers *git.Cache
	steps   []*step
	last    *step    // of the newest world
	worlds  []*world // the last is the one being followed
}

// follow returns how things would stand at the end of each way through the line.
func follow(call *effects.Effects, disk *disk) ([]*world, shell.Gaps) {
	f := &follower{disk: disk, answers: &git.Cache{}, worlds: []*world{newWorld(disk)}}

	searches := hasUnknownTargets(call)

	gaps := call.Follow(shell.Visitor{
		Command:    f.command,
		Unfamiliar: func(running *shell.Command) { f.take(running, (*world).runOpaque) },
		Search:     func() bool { return searches },
		Files:      f,
	})
	return f.worlds, gaps
}

// world returns the state that the walk has reached, and plays it again from the start if the walk has gone back.
func (f *follower) world(at *shell.Command) *world {
	var last *step
	if fact, found := at.Fact(stepFact); found {
		index, _ := strconv.Atoi(fact)
		last = f.steps[index]
	}

	switch {
	case last == f.last:
	case len(f.worlds) >= fewWorlds && f.last.onlyRemovesSince(last):
		// for f in *; do grep -q x "$f" && rm "$f"; done
		// Taking every removal to happen spares a world for each file, and can only lose more.
		f.last = last
	case len(f.worlds) == maxWorlds || !f.disk.inTime():
		f.disk.fail(errTooBranched)
	default:
		var way []*step
		for s := last; s != nil; s = s.before {
			way = append(way, s)
		}

		again := newWorld(f.disk)
		for _, s := range slices.Backward(way) {
			s.apply(again)
		}
		f.worlds = append(f.worlds, again)
		f.last = last
	}
	return f.worlds[len(f.worlds)-1]
}

// take applies a step, and returns its status if the model knows it.
func (f *follower) take(at *shell.Command, apply func(*world) shell.Status) shell.Status {
	w := f.world(at)
	f.last = &step{before: f.last, apply: apply}
	at.Record(stepFact, strconv.Itoa(len(f.steps)))
	f.steps = append(f.steps, f.last)

	status := apply(w)
	if status == shell.Fails && w.opaque {
		return shell.Unlikely // the program that ran may have made what is missing
	}
	return status
}

func (f *follower) command(running *shell.Command) (shell.Status, bool) {
	p := programOf(running)
	if git.IsProgram(p.name) {
		return f.git(running, p)
	}

	w := f.world(running)
	if p.name == "cd" && w.lacksFolder(p) {
		return shell.Fails, true
	}

	if status := w.decide(p); status != shell.Unsure {
		running.Print(shell.Unknown)
		return status, true
	}
	f.supposeGone(running, p.args)

	output, answered := w.answer(p)
	status := shell.Unsure
	if fileProgram(p.name) != nil || w.changesFlow(p) {
		status = f.take(running, func(w *world) shell.Status { return w.run(p) })
		f.last.removal = removes(p.name)
	}

	switch {
	case answered:
		running.Print(output)
		return shell.Succeeds, true
	case status == shell.Unsure:
		return status, false
	}
	running.MarkFilesChanged()
	return status, true
}

// supposeGone takes out the files that a command only meets if they no longer exist: [ -e .env ] || cp example .env
func (f *follower) supposeGone(at *shell.Command, names []string) {
	for _, name := range names {
		if path := at.Path(name); at.AssumedDeleted(path) {
			f.take(at, func(w *world) shell.Status {
				w.swap(w.locate(path), nil)
				return shell.Unsure
			})
		}
	}
}

func (f *follower) git(running *shell.Command, p program) (shell.Status, bool) {
	if output, status, answered := f.world(running).answerGit(p); answered {
		running.Print(output)
		return status, true
	}

	modelled := shell.Unsure
	status, isGit := git.Simulate(running, f.answers, func(call *git.Call) {
		p.globalArgs = p.args
		p.args = call.Args
		p.dir = call.Cwd()
		subcommand := call.Subcommand
		location := call.Repo()
		modelled = f.take(running, func(w *world) shell.Status { return w.runGit(subcommand, location, p) })
	})

	if modelled != shell.Unsure {
		return modelled, true
	}
	return status, isGit
}

// Written implements [shell.FileModel].
func (f *follower) Written(at *shell.Command, redirect shell.Redirect, text string) {
	f.take(at, func(w *world) shell.Status {
		w.write(redirect.Path, w.drain(text), redirect.Truncate)
		return shell.Unsure
	})
}

// ReadDir implements [shell.FileModel].
func (f *follower) ReadDir(at *shell.Command, dir string) ([]fs.DirEntry, error) {
	w := f.world(at)
	dir = w.resolve(dir)
	f.disk.globbed[dir] = true

	if folder := w.at(dir); folder.isFolder() && folder.origin == dir && len(folder.children) == 0 {
		return f.disk.readDir(dir) // the line has not touched it, so the other guards' listing will do
	}
	return w.entries(dir)
}

// program is a command, as a value that outlives the visit.
type program struct {
	name       string
	args       []string
	globalArgs []string // of git, where args has only those after the subcommand
	dir        string
	input      string // the text on standard input
	redirects  []shell.Redirect
	captured   bool // something takes its output
	inWord     bool
}

func programOf(running *shell.Command) program {
	p := program{
		name:      running.Name,
		args:      running.Args[1:],
		dir:       running.Dir,
		redirects: running.Redirects(),
		captured:  running.Captured(),
		inWord:    running.InSubstitution(),
	}

	if strings.Contains(running.Args[0], "/") && path.Base(path.Dir(running.Args[0])) != "bin" {
		p.name = running.Args[0] // ./install is the project's own script
	}
	if slices.Contains([]string{"tee", "sponge", "sort", "uniq"}, p.name) {
		p.input = running.Input("")
	}
	return p
}

func (p program) path(name string) string { return shell.Join(p.dir, name) }

func (p program) options(spec string) getopt.Options { return getopt.Parse(p.args, spec) }
