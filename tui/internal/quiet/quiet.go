// Package quiet keeps two of the wizard's libraries from doing slow things as they are initialised, which every hook
// call and command would pay for. Bubbletea queries the terminal, and waits five seconds for one that does not answer.
// The clipboard package searches PATH.
//
// This package hides TERM and PATH from those libraries until [Restore] is called. It imports only syscall, which makes
// Go initialise it before them.
package quiet

import "syscall"

// hidden lists the variables to replace, each with its temporary value and room for the original.
var hidden = [...]struct {
	name, temporary, original string
	wasSet                    bool
}{{name: "TERM", temporary: "dumb"}, {name: "PATH"}}

func init() {
	for i := range hidden {
		v := &hidden[i]
		v.original, v.wasSet = syscall.Getenv(v.name)
		_ = syscall.Setenv(v.name, v.temporary)
	}
}

// Restore puts the environment back. Call it from the init function of the package that imports those libraries.
func Restore() {
	for _, v := range hidden {
		if v.wasSet {
			_ = syscall.Setenv(v.name, v.original)
		} else {
			_ = syscall.Unsetenv(v.name)
		}
	}
}
