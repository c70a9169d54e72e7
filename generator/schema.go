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

// schema is the part of JSON Schema, draft 7, that describes a manifest.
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

// tableSchema describes a table that takes only the given keys.
func tableSchema(description string, properties map[string]*schema) *schema {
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
	top := tableSchema("The manifest of sentinela", map[string]*schema{
		"version":  {Description: "The manifest's format", Type: "integer", Minimum: new(1), Maximum: manifest.Version},
		"requires": {Description: "The oldest sentinela that may read it, such as 0.2.0", Type: "string"},
		"without_sentinela": {
			Description: "Where sentinela is not installed, whether guards ask, refuse or do nothing",
			Type:        "string",
			Enum:        []string{manifest.Ask, manifest.Block, manifest.Warn},
		},
		"bootstrap":            stringSchema("The command that installs sentinela where it is absent or too old"),
		"install_hint":         {Description: "How to get sentinela, for someone who lacks it", Type: "string"},
		manifest.SubfoldersKey: {Description: "Also guard a session that starts in a subfolder", Type: "boolean"},
		manifest.AgentsKey: listSchema("The clients that the team uses",
			&schema{Type: "string", Enum: manifest.AgentNames()}),
		manifest.ExtendsKey: listSchema("Manifests to build on; a later one wins", sourceSchema()),
		manifest.OffKey: listSchema(
			"What is inherited and not wanted: a recipe, rules.NAME or settings.KEY", stringSchema("")),
		manifest.RequiredKey: listSchema("Recipes and rules that no other layer may drop or weaken", stringSchema("")),
		manifest.FilesKey:    listSchema("Files that travel with it, found under $POLICY_DIR", stringSchema("")),
		manifest.TolerateKey: listSchema("Rules and keys of [settings] to write although the client skips them",
			stringSchema("")),
		manifest.SettingsKey: {Description: "Any keys of settings.json", AllOf: []settings.Shape{settings.Keys()}},
		"recipes":            tableSchema("The recipes that are on", catalogue),
		"rules": {
			Description: "The team's own rules, by name",
			Type:        "object",
			Patterns:    map[string]*schema{".": rule},
		},
	})
	top.Dialect = "http://json-schema.org/draft-07/schema#"
	encoded, _ := json.MarshalIndent(top, "", "  ") // The defaults are valid JSON.
	return append(encoded, '\n')
}

func stringSchema(description string) *schema {
	return &schema{Description: description, Type: "string"}
}

func listSchema(description string, item *schema) *schema {
	return &schema{Description: description, Type: "array", Items: item}
}

// sourceSchema describes one item of extends.
func sourceSchema() *schema {
	preset := stringSchema("A preset")
	for _, p := range templates.Presets() {
		preset.Enum = append(preset.Enum, manifest.Source{Preset: p.Name}.String())
	}

	repository := tableSchema("A file in a git repository, which the lock pins", map[string]*schema{
		"git":  stringSchema("The repository's URL"),
		"ref":  stringSchema("A branch, tag or commit; the default branch if not given"),
		"path": stringSchema("The file; sentinela.toml if not given"),
	})
	repository.Required = []string{"git"}
	return &schema{AnyOf: []*schema{preset, stringSchema("A file, from this manifest's folder"), repository}}
}

// recipeSchema describes a recipe's table. A list option also takes a single string.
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
	return tableSchema(recipe.Summary, options)
}
