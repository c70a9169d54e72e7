package lockfile

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"sentinela/generator/edit/tree"
	"sentinela/generator/manifest"
	"sentinela/generator/manifest/layers"
	"sentinela/internal/engine"
	"sentinela/internal/lock"
	"sentinela/internal/sys/lists"
	"sentinela/recipes"
)

// These keys annotate an instance that differs from its table in the own manifest, so that the table can be rebuilt.
const (
	fromKey       = "_from"     // It lists the instance's layers.
	ownPrefix     = "_own."     // It marks an option as the own manifest gives it.
	defaultPrefix = "_default." // It marks the default that a "..." stood for.

	// ownLayer is how fromKey spells [layers.Own].
	ownLayer = "the manifest"
)

// instanceSection returns an instance's section. Own holds the options that the own manifest gives. Options that no
// layer gives are left out, so a version of sentinela with more options sees no drift.
func instanceSection(instance engine.Instance, origin layers.Provenance, own engine.Values) lock.Section {
	fields := optionFields("", instance.Recipe, instance.Values)
	section := lock.Section{Name: "recipes." + instance.Name, Fields: fields}
	if instance.IsRule() {
		section.Name = instance.ID()
	}
	section.FallbackPattern = instance.Check().FallbackPattern()

	isPlain := slices.Equal(origin.Layers, []string{layers.Own}) && maps.EqualFunc(own, instance.Values, slices.Equal)
	if isPlain {
		return section
	}

	from := tree.NewStrings(lists.Map(origin.Layers, func(name string) string { return cmp.Or(name, ownLayer) })...)
	section.Fields = slices.Concat(
		section.Fields,
		[]lock.Field{{Key: fromKey, JSON: from.JSON()}},
		optionFields(ownPrefix, instance.Recipe, own),
		optionFields(defaultPrefix, instance.Recipe, origin.Defaults),
	)
	return section
}

// optionFields returns a field for each option that has values, in the recipe's order, with prefix before its name.
func optionFields(prefix string, recipe *engine.Recipe, values engine.Values) (fields []lock.Field) {
	for _, option := range recipe.Options() {
		if given := values[option.Name]; given != nil {
			value := manifest.OptionValue(option, given)
			fields = append(fields, lock.Field{Key: prefix + option.Name, JSON: value.JSON()})
		}
	}
	return fields
}

// DecodeChecks is [Decode] for a lock's recipes and rules alone.
func DecodeChecks(file lock.File) Contents {
	file.Sections = slices.DeleteFunc(slices.Clone(file.Sections), func(s lock.Section) bool { return !s.IsCheck() })
	return Decode(file)
}

// readInstance is the reverse of [instanceSection].
func (c *Contents) readInstance(section lock.Section) {
	instance, err := recipes.Find(strings.TrimPrefix(section.Name, "recipes."))
	if err != nil {
		c.Unknown = append(c.Unknown, section.Name)
		return
	}

	own := instance
	own.Values = engine.Values{}
	origin := layers.Provenance{Defaults: engine.Values{}}
	for _, field := range section.Fields {
		if name, isOwn := strings.CutPrefix(field.Key, ownPrefix); isOwn {
			c.readOption(own, own.Values, name, field)
		} else if name, isDefault := strings.CutPrefix(field.Key, defaultPrefix); isDefault {
			c.readOption(instance, origin.Defaults, name, field)
		} else if field.Key == fromKey {
			origin.Layers = field.Values()
		} else if !lock.IsAnnotation(field.Key) {
			c.readOption(instance, instance.Values, field.Key, field)
		}
	}

	// A section without annotations is exactly the own manifest's table.
	if origin.Layers == nil {
		origin.Layers = []string{ownLayer}
		own = instance
	}
	if i := slices.Index(origin.Layers, ownLayer); i >= 0 {
		origin.Layers[i] = layers.Own
		c.Own.Instances = append(c.Own.Instances, own)
	}
	c.Instances = append(c.Instances, instance)
	c.Required[instance.ID()] = section.Get(lock.RequiredKey).Bool()
	c.Provenance[instance.ID()] = origin
}

// readOption stores a field as the option with a name, or notes it as unknown if this version cannot use it.
func (c *Contents) readOption(instance engine.Instance, into engine.Values, name string, field lock.Field) {
	values := field.Values()
	option, err := instance.Recipe.Option(name)
	hasRightCount := option.IsList() || len(values) == 1
	if err != nil || !hasRightCount || option.CheckAll(values) != nil {
		c.Unknown = append(c.Unknown, instance.ID()+"."+name)
		return
	}
	into[name] = values
}
