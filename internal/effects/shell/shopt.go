package shell

import "sentinela/internal/sys/getopt"

// shopt keeps each option as a variable that no script can name, since both end with a subshell.
func (w *walker) shopt(options getopt.Options) Status {
	if !options.Has("-s", "-u") {
		return Unsure
	}

	for _, name := range options.Operands {
		if options.Has("-s") {
			w.setVar("shopt "+name, "on")
		} else {
			w.setVar("shopt "+name, "")
		}
	}
	return Succeeds
}

func (w *walker) hasOption(name string) bool { return w.vars.values["shopt "+name].Str != "" }
