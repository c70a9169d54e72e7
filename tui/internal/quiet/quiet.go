// Package quiet keeps two of the wizard's libraries from doing slow things as they are initialised, which every
// hook call and command would pay for: bubbletea queries the terminal, and waits five seconds on one that does not
// answer; the clipboard package searches PATH. Importing only syscall makes this package initialise before them.
package quiet

import "syscall"

var hidden = [...]struct {
	name, during, value string
	wasSet              bool
}{{name: "TERM", during: "dumb"}, {name: "PATH"}}

func init() {
	for i := range hidden {
		v := &hidden[i]
		v.value, v.wasSet = syscall.Getenv(v.name)
		_ = syscall.Setenv(v.name, v.during)
	}
}

// Restore puts the environment back. It is for the init of a package that imports those libraries.
func Restore() {
	for _, v := range hidden {
		if v.wasSet {
			_ = syscall.Setenv(v.name, v.value)
		} else {
			_ = syscall.Unsetenv(v.name)
		}
	}
}
