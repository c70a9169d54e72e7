// Package templates holds the text that sentinela writes: hook command lines, the starter manifest, the layouts of
// briefings and snapshots, and the presets.
//
// The text is embedded, so the executable needs no other file. A template is a .tmpl file whose only syntax is {{key}},
// which [Fill] replaces. The hook links this package, and text/template would slow the start of every call.
package templates

import (
	"embed"
	"strings"
)

//go:embed *.tmpl
var files embed.FS

// Fill returns the named template, without its last line break, with each {{key}} replaced. Pairs holds keys and values
// in turn. Values are inserted as they are, so quoting them is the caller's job. An unknown name panics.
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
