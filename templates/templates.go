// Package templates holds the text that sentinela writes: hook command lines, the starter manifest,
// and the layouts of briefings and snapshots.
package templates

import (
	"embed"
	"strings"
)

//go:embed *.tmpl
var files embed.FS

// Fill returns the named template with each {{key}} replaced, given keys and values in turn.
// Values are inserted as they are: quoting them is the caller's job.
func Fill(name string, pairs ...string) string {
	text, err := files.ReadFile(name + ".tmpl")
	if err != nil {
		panic(err)
	}
	replacements := make([]string, len(pairs))
	for i := 0; i < len(pairs); i += 2 {
		replacements[i], replacements[i+1] = "{{"+pairs[i]+"}}", pairs[i+1]
	}
	return strings.NewReplacer(replacements...).Replace(strings.TrimSuffix(string(text), "\n"))
}
