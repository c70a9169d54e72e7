package generator

import (
	"encoding/json"

	"sentinela/generator/internal/manifest"
	"sentinela/recipes"
	"sentinela/recipes/hook"
)

type schema struct {
	Dialect     string             `json:"$schema,omitempty"`
	Description string             `json:"description,omitempty"`
	Type        string             `json:"type,omitempty"`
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
	rule := recipeSchema(recipes.Rule())
	rule.Properties["event"].Enum = hook.EventNames()
	top := table("The manifest of sentinela", map[string]*schema{
		"version":  {Description: "The manifest's format", Type: "integer", Minimum: new(1), Maximum: manifest.Format2},
		"requires": {Description: "The oldest sentinela that may read it, such as 0.2.0", Type: "string"},
		"without_sentinela": {
			Description: "Whether guards refuse what they guard where sentinela is not installed",
			Type:        "string",
			Enum:        []string{manifest.Block, manifest.Warn},
		},
		"install_hint": {Description: "How to get sentinela, for someone who lacks it", Type: "string"},
		"recipes":      table("The recipes that are on", catalogue),
		"rules":        {Description: "The team's own rules, by name", Type: "object", Patterns: map[string]*schema{".": rule}},
	})
	top.Dialect = "http://json-schema.org/draft-07/schema#"
	encoded, _ := json.MarshalIndent(top, "", "  ") // the defaults are valid JSON
	return append(encoded, '\n')
}

func recipeSchema(recipe *recipes.Recipe) *schema {
	options := map[string]*schema{}
	for _, option := range recipe.Options {
		s := &schema{Type: "string", Enum: option.Choices}
		switch {
		case option.Kind == recipes.Number:
			s = &schema{Type: "integer", Minimum: &option.Min, Maximum: recipes.MaxNumber}
		case option.Kind == recipes.Switch:
			s = &schema{Type: "boolean"}
		case option.Kind == recipes.Table:
			s = &schema{Type: "object", Patterns: map[string]*schema{".": {AnyOf: []*schema{s, {Type: "object"}}}}}
		case option.IsList():
			s = &schema{AnyOf: []*schema{{Type: "array", Items: s}, s}}
		}
		s.Description, s.Default = option.Help, option.JSON(option.Default)
		options[option.Name] = s
	}
	return table(recipe.Summary, options)
}
