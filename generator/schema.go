package generator

import (
	"encoding/json"

	"sentinela/generator/manifest"
	"sentinela/internal/client/hook"
	"sentinela/internal/client/settings"
	"sentinela/internal/engine"
	"sentinela/recipes"
	"sentinela/recipes/rules"
	"sentinela/templates"
)

type schema struct {
	Dialect     string             `json:"$schema,omitempty"`
	Description string             `json:"description,omitempty"`
	Type        string             `json:"type,omitempty"`
	AllOf       []settings.Shape   `json:"allOf,omitempty"`
	Required    []string           `json:"required,omitempty"`
	AnyOf       []*schema          `json:"anyOf,omitempty"`
	Enum        []string           `json:"enum,omitempty"`
	Minimum     *int               `json:"minimum,omitempty"`
	Maximum     int                `json:"maximum,omitempty"`
	Items       *schema            `json:"items,omitempty"`
	Default     json.RawMessage    `json:"default,omitempty"`
	Properties  map[string]*schema `json:"properties,omitempty"`
	Patterns    map[string]*schema `json:"patternProperties,omitempty"`
	Additional  *bool              `json:"additionalProperties,omitempty"`
}

func table(description string, properties map[string]*schema) *schema {
	return &schema{Description: description, Type: "object", Properties: properties, Additional: new(false)}
}

// Schema returns a JSON Schema of the manifest, for editors.
func Schema() []byte {
	catalogue := map[string]*schema{}
	for _, recipe := range recipes.All() {
		catalogue[recipe.Name] = recipeSchema(recipe)
	}
	rule := recipeSchema(rules.Recipe)
	rule.Properties["event"].Enum = hook.EventNames()
	top := table("The manifest of sentinela", map[string]*schema{
		"version":  {Description: "The manifest's format", Type: "integer", Minimum: new(1), Maximum: manifest.Version},
		"requires": {Description: "The oldest sentinela that may read it, such as 0.2.0", Type: "string"},
		"without_sentinela": {
			Description: "Whether guards refuse what they guard where sentinela is not installed",
			Type:        "string",
			Enum:        []string{manifest.Block, manifest.Warn},
		},
		"install_hint": {Description: "How to get sentinela, for someone who lacks it", Type: "string"},
		manifest.AgentsKey: listOf("The clients that the team uses",
			&schema{Type: "string", Enum: manifest.AgentNames()}),
		manifest.ExtendsKey: listOf("Manifests to build on; a later one wins", sourceSchema()),
		manifest.OffKey: listOf(
			"What is inherited and not wanted: a recipe, rules.NAME or settings.KEY", text("")),
		manifest.TolerateKey: listOf("Rules and keys of [settings] to write although the client skips them", text("")),
		manifest.SettingsKey: {Description: "Any keys of settings.json", AllOf: []settings.Shape{settings.Keys()}},
		"recipes":            table("The recipes that are on", catalogue),
		"rules": {
			Description: "The team's own rules, by name",
			Type:        "object",
			Patterns:    map[string]*schema{".": rule},
		},
	})
	top.Dialect = "http://json-schema.org/draft-07/schema#"
	encoded, _ := json.MarshalIndent(top, "", "  ") // the defaults are valid JSON
	return append(encoded, '\n')
}

func text(description string) *schema { return &schema{Description: description, Type: "string"} }

func listOf(description string, item *schema) *schema {
	return &schema{Description: description, Type: "array", Items: item}
}

func sourceSchema() *schema {
	preset := text("A preset")
	for _, p := range templates.Presets() {
		preset.Enum = append(preset.Enum, manifest.Source{Preset: p.Name}.String())
	}

	repository := table("A file in a git repository, which the lock pins", map[string]*schema{
		"git":  text("The repository's URL"),
		"ref":  text("A branch, tag or commit; the default branch if not given"),
		"path": text("The file; sentinela.toml if not given"),
	})
	repository.Required = []string{"git"}
	return &schema{AnyOf: []*schema{preset, text("A file, from this manifest's folder"), repository}}
}

func recipeSchema(recipe *engine.Recipe) *schema {
	options := map[string]*schema{}
	for _, option := range recipe.Options() {
		s := &schema{Type: "string", Enum: option.Choices}
		switch {
		case option.Kind == engine.Number:
			s = &schema{Type: "integer", Minimum: &option.Min, Maximum: engine.MaxNumber}
		case option.Kind == engine.Switch:
			s = &schema{Type: "boolean"}
		case option.Kind == engine.Table:
			s = &schema{Type: "object", Patterns: map[string]*schema{".": {AnyOf: []*schema{s, {Type: "object"}}}}}
		case option.IsList():
			s = &schema{AnyOf: []*schema{{Type: "array", Items: s}, s}}
		}
		s.Description = option.Help
		s.Default = option.JSON(option.Default)
		options[option.Name] = s
	}
	return table(recipe.Summary, options)
}
