package shell

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"sentinela/internal/sys/getopt"
)

// finder is one run of find.
type finder struct {
	w          *walker
	roots      []string
	expression predicate
	rest       []string // of the expression, while it is being parsed

	minDepth     int
	maxDepth     int  // negative for none
	followsRoots bool // -H
	followsLinks bool // -L
	depthFirst   bool // so that -prune does nothing
	unsure       bool // the expression has a word that is not modelled, which may change the meaning of any other
	hasAction    bool
	runs         bool // an action runs a command or deletes

	printed []string
	batches []*batch
}

// predicate is a part of find's expression. It is told how sure it is to be reached for this file.
type predicate func(file *foundFile, reached Status) Status

// batch is a command that is run once, on all its files: -exec with +, or -delete.
type batch struct{ command, files []string }

// find models find. Searching the disk is slow, so it is done only where something uses what is found.
func (w *walker) find(c *Command) Status {
	f := w.newFinder(c.Args[1:])
	if (f.runs || w.capturing) && w.maySearch() {
		f.search()
	} else {
		f.expression(&foundFile{name: Unknown}, Succeeds)
	}

	c.PrintFiles(f.printed)
	for _, batch := range f.batches {
		if len(batch.files) > 0 {
			w.execApart(slices.Concat(batch.command, batch.files))
		}
	}
	return Likely
}

func (w *walker) newFinder(args []string) *finder {
	const longest = 500
	f := &finder{w: w, rest: args, maxDepth: -1}

	for f.at("-H", "-L", "-P", "-E") {
		option := f.next()
		f.followsRoots = option == "-H" || option == "-L"
		f.followsLinks = option == "-L"
		f.unsure = f.unsure || option == "-E"
	}
	for len(f.rest) > 0 && !strings.HasPrefix(f.rest[0], "-") && !f.at("!", "(") {
		f.roots = append(f.roots, f.next())
	}
	if len(f.roots) == 0 {
		f.roots = []string{"."}
	}
	if len(f.rest) > longest {
		w.exhaust()
		f.rest = nil
	}

	f.expression = f.or()
	if !f.hasAction {
		f.expression = both(f.expression, f.print)
	}
	return f
}

func (f *finder) next() (word string) {
	word, f.rest = getopt.Shift(f.rest)
	return word
}

func (f *finder) at(words ...string) bool {
	return len(f.rest) > 0 && slices.Contains(words, f.rest[0])
}

func (f *finder) or() predicate {
	left := f.and()
	if !f.at("-o", "-or") {
		return left
	}

	f.next()
	right := f.or()
	return func(file *foundFile, reached Status) Status {
		status := left(file, reached)
		if status == Succeeds {
			return status
		}
		return max(status, right(file, min(reached, -status)))
	}
}

func (f *finder) and() predicate {
	all := always(Succeeds)
	for len(f.rest) > 0 && !f.at("-o", "-or", ")") {
		all = both(all, f.primary())
	}
	return all
}

func both(left, right predicate) predicate {
	return func(file *foundFile, reached Status) Status {
		status := left(file, reached)
		if status == Fails {
			return status
		}
		return min(status, right(file, min(reached, status)))
	}
}

func always(status Status) predicate {
	return func(*foundFile, Status) Status { return status }
}

func (f *finder) primary() predicate {
	switch word := f.next(); word {
	case "!", "-not":
		inner := f.primary()
		return func(file *foundFile, reached Status) Status { return -inner(file, reached) }
	case "(":
		inner := f.or()
		f.next()
		return inner
	case "-prune":
		return func(file *foundFile, reached Status) Status {
			file.pruned = file.pruned || reached == Succeeds && !f.depthFirst
			return Succeeds
		}
	case "-print", "-print0":
		f.hasAction = true
		return f.print
	case "-printf":
		f.hasAction = true
		return f.printf(f.next())
	case "-delete":
		f.depthFirst = true
		return f.batched([]string{"unlink"})
	case "-exec", "-execdir", "-ok", "-okdir":
		return f.exec(strings.HasSuffix(word, "dir"))
	case "-mindepth":
		f.minDepth, _ = strconv.Atoi(f.next())
	case "-maxdepth":
		if depth, err := strconv.Atoi(f.next()); err == nil {
			f.maxDepth = depth
		}
	case "-depth":
		f.depthFirst = true
	case "-a", "-and", "-xdev", "-mount", "-ls", "-quit", "-true":
	default:
		return f.test(word)
	}
	return always(Succeeds)
}

func (f *finder) print(file *foundFile, _ Status) Status {
	f.printed = append(f.printed, file.name)
	return Succeeds
}

func (f *finder) printf(format string) predicate {
	if format == `%p\n` || format == `%p\0` {
		return f.print
	}
	return func(*foundFile, Status) Status {
		f.printed = append(f.printed, Unknown)
		return Succeeds
	}
}

func (f *finder) batched(command []string) predicate {
	f.hasAction = true
	f.runs = true
	files := &batch{command: command}
	f.batches = append(f.batches, files)

	return func(file *foundFile, _ Status) Status {
		files.files = append(files.files, file.name)
		return Succeeds
	}
}

func (f *finder) exec(inFolder bool) predicate {
	var command []string
	endsInFile := false
	for len(f.rest) > 0 && !f.at(";") && (!f.at("+") || !endsInFile) {
		endsInFile = f.at("{}")
		command = append(command, f.next())
	}
	if f.next() == "+" && !inFolder {
		return f.batched(command[:len(command)-1])
	}

	f.hasAction = true
	f.runs = true
	return func(file *foundFile, _ Status) Status {
		f.w.subshell(func() Status {
			name := file.name
			if inFolder {
				f.w.dir = Join(f.w.dir, ifKnown(path.Dir, name))
				name = "./" + path.Base(name)
			}
			return f.w.exec(replaced(command, "{}", name), nil)
		})
		return Unsure
	}
}
