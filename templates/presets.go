package templates

import (
	"embed"
	"strings"
)

//go:embed presets/*.toml
var presets embed.FS

// Preset is a manifest that ships with sentinela. Another manifest builds on it with extends = ["preset:NAME"].
type Preset struct {
	Name    string `json:"name"`
	Summary string `json:"summary"` // It is the comment on the preset's first line.
	Text    string `json:"text,omitempty"`
}

// Presets returns the presets, sorted by name.
func Presets() (all []Preset) {
	files, _ := presets.ReadDir("presets") // Reading embedded files cannot fail.
	for _, file := range files {
		text, _ := presets.ReadFile("presets/" + file.Name())
		heading, _, _ := strings.Cut(string(text), "\n")
		all = append(all, Preset{
			Name:    strings.TrimSuffix(file.Name(), ".toml"),
			Summary: strings.TrimSpace(strings.TrimPrefix(heading, "#")),
			Text:    string(text),
		})
	}
	return all
}
