package shell

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"sentinela/internal/sys/getopt"
	"sentinela/internal/sys/wordlist"
)

// finder is one run of find. Its expression is parsed by recursive descent into a tree of predicates, which is then
// evaluated for each file.
type finder struct {
	w          *walker
	roots      []string
	expression predicate
	rest       []string // These words of the expression are yet to be parsed.

	minDepth     int
	maxDepth     int  // This is negative if there is no limit.
	followsRoots bool // This is set by -H and -L.
	followsLinks bool // This is set by -L.
	depthFirst   bool // This is set by -depth and -delete, and makes -prune do nothing.
	unsure       bool // A word of the expression is not modelled, and may change the meaning of any other.
	prints       bool // An action prints.
	runs         bool // An action runs a command or deletes files.

	printed []string
	batches []*batch
}

// predicate is a part of find's expression, and returns how likely it is to hold for a file. The argument reached says
// how likely find is to evaluate this part for that file at all.
type predicate func(file *foundFile, reached Status) Status

// batch is a command that is run once, on all its files: -exec with +, or -delete.
type batch struct{ command, files []string }

// find models find. Searching the disk is slow, so it is done only where something uses what is found.
func (w *walker) find(c *Command) Status {
	f := w.newFinder(c.Args[1:])
	if (f.runs || w.capturing) && w.maySearch() {
		f.search()
	} else {
		// One unknown file stands for all, so that the visitor still sees the command of -exec.
		f.expression(&foundFile{name: Unknown}, Succeeds)
	}

	c.PrintFiles(f.printed)
	for _, batch := range f.batches {
		if len(batch.files) > 0 {
			w.execInSubshell(slices.Concat(batch.command, batch.files))
		}
	}
	return Likely
}

// newFinder parses the arguments of find: options, then roots, then the expression.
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
	if !f.prints && !f.runs { // An expression with no action ends in an implied -print.
		f.expression = both(f.expression, f.print)
	}
	return f
}

// next consumes and returns the next word, which is "" at the end.
func (f *finder) next() (word string) {
	word, f.rest = getopt.Shift(f.rest)
	return word
}

// at reports whether the next word is one of the given words.
func (f *finder) at(words ...string) bool {
	return len(f.rest) > 0 && slices.Contains(words, f.rest[0])
}

// or parses alternatives that are joined by -o, which binds most loosely.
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

// and parses a sequence of tests and actions, which must all hold.
func (f *finder) and() predicate {
	all := always(Succeeds)
	for len(f.rest) > 0 && !f.at("-o", "-or", ")") {
		all = both(all, f.primary())
	}
	return all
}

// both joins two predicates, and evaluates the right one only if the left one may hold.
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

// primary parses one test, action, option, negation or group in parentheses.
func (f *finder) primary() predicate {
	switch word := f.next(); word {
	case "!", "-not":
		inner := f.primary()
		return func(file *foundFile, reached Status) Status { return -inner(file, reached) }
	case "(":
		inner := f.or()
		f.next()
		return inner
	case "-false":
		return always(Fails)
	case "-prune":
		return func(file *foundFile, reached Status) Status {
			file.pruned = file.pruned || reached == Succeeds && !f.depthFirst
			return Succeeds
		}
	case "-print", "-print0", "-printf":
		f.prints = true
		if word != "-printf" || wordlist.Has(`%p\n %p\0`, f.next()) {
			return f.print
		}
		f.printed = []string{Unknown} // The format is more than the name.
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

// batched returns an action that collects files, for a command that runs once after the search.
func (f *finder) batched(command []string) predicate {
	f.runs = true
	files := &batch{command: command}
	f.batches = append(f.batches, files)

	return func(file *foundFile, _ Status) Status {
		files.files = append(files.files, file.name)
		return Succeeds
	}
}

// exec parses the command of -exec or, with inFolder, of -execdir. The command ends at ";" or at "{} +".
func (f *finder) exec(inFolder bool) predicate {
	var command []string
	endsInFile := false
	atEnd := func() bool { return f.at(";") || endsInFile && f.at("+") }
	for len(f.rest) > 0 && !atEnd() {
		endsInFile = f.at("{}")
		command = append(command, f.next())
	}
	if f.next() == "+" && !inFolder {
		return f.batched(command[:len(command)-1])
	}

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
