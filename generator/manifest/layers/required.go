package layers

import (
	"slices"
	"strconv"
	"strings"

	"sentinela/generator/manifest"
	"sentinela/internal/engine"
	"sentinela/internal/sys/lists"
	"sentinela/internal/sys/wordlist"
)

// IsRequired reports whether any layer requires the recipe or rule with this ID.
func (j Joined) IsRequired(id string) bool { return j.Names(manifest.RequiredKey)[id] }

// checkRequired refuses a stack that protects less than one of its layers requires. The measure is that layer joined
// only with what it extends, since a layer that is listed before it can set options too.
func (j Joined) checkRequired(policy *Layer) error {
	required := policy.Lists[manifest.RequiredKey]
	if required == nil {
		return nil
	}
	isForeign := func(layer *Layer) bool { return !policy.bases[layer] }
	wanted := Join(Stack{Layers: slices.DeleteFunc(slices.Clone(j.Layers), isForeign)}, j.Provenance)

	for _, item := range required {
		was, isOn := Find(wanted.Instances, item.Text)
		if !isOn {
			return policy.Errorf(item.Offset, "required names %s, which neither this manifest nor what "+
				"it extends turns on; add its table, or take it out of required", item.Text)
		}

		for _, layer := range slices.Backward(j.Layers) {
			if offset, what := j.lossIn(layer, was, wanted); what != "" && isForeign(layer) {
				return layer.Errorf(offset, "%s is required by %s, so %s; "+
					"leave that out, or have that policy changed", item.Text, policy.Name, what)
			}
		}
	}
	return nil
}

// Find returns the instance with an ID, and whether there is one.
func Find(instances []engine.Instance, id string) (engine.Instance, bool) {
	return lists.Find(instances, func(instance engine.Instance) bool { return instance.ID() == id })
}

// Has reports whether one of the instances has an ID.
func Has(instances []engine.Instance, id string) bool {
	_, found := Find(instances, id)
	return found
}

// lossIn says where and how a layer has a part in weakening a required instance, or returns "".
func (j Joined) lossIn(layer *Layer, was engine.Instance, wanted Joined) (offset int, what string) {
	now, isOn := Find(j.Instances, was.ID())
	turnsOff := slices.IndexFunc(layer.Off, func(off manifest.Off) bool { return off.Name == was.ID() })
	weakened := slices.IndexFunc(was.Recipe.Options(), func(o engine.Option) bool {
		return isOn && !KeepsStrength(o, was, now)
	})

	disabled := j.Settings.At("disableAllHooks")
	isLaxer := j.Laxity() > wanted.Laxity() && was.Check().FallbackPattern() != ""

	switch {
	case turnsOff >= 0 && (!isOn || weakened >= 0):
		return layer.Off[turnsOff].Offset, "it cannot be turned off"
	case Has(layer.Instances, was.ID()) && weakened >= 0:
		option := was.Recipe.Options()[weakened].Name
		return layer.Offset(was, engine.Faultf(option, "")), "its option " + option + " cannot be weakened"
	case disabled != nil && disabled.Text == "true" && disabled.Layer == layer.Name:
		return disabled.Offset, "disableAllHooks cannot be set"
	case isLaxer && layer.WithoutSentinela == j.WithoutSentinela:
		return layer.KeyOffset("without_sentinela"), "without_sentinela cannot be " + j.WithoutSentinela
	}
	return 0, ""
}

// KeepsStrength reports whether an option protects as much now as it did. A change that is not known to be harmless
// counts as a loss, so an option that is added later is held without a word here.
func KeepsStrength(option engine.Option, was, now engine.Instance) bool {
	before, after := was.Value(option.Name), now.Value(option.Name)
	is := func(names string) bool { return wordlist.Has(names, option.Name) }
	becomes := func(values string) bool { return len(after) == 1 && wordlist.Has(values, after[0]) }

	switch {
	case slices.Equal(before, after), is("description catches passes sound"):
		return true
	case is("mode action select"):
		return after == nil || becomes("enforce deny all")
	case is("deny ask context message"): // The wording is free, and a question may become a refusal.
		isStricter := was.Values["ask"] != nil && now.Values["deny"] != nil
		return isStricter || before != nil && after != nil
	case is("except unless unless_exists unchanged fixtures"):
		return covers(before, after)
	case is("command"): // What the policy leaves open, each project fills in.
		return before == nil
	case is("baseline"):
		return becomes("false")
	case is("args input after"):
		return false
	case option.Kind == engine.Switch: // A rule's switches are conditions, which narrow it.
		return becomes("true") && !was.IsRule()
	case option.Kind == engine.Number && before != nil && after != nil:
		old, _ := strconv.Atoi(before[0])
		current, _ := strconv.Atoi(after[0])
		return current > old
	case len(before) == 0 && (was.IsRule() || is("paths")): // Without such a list, everything counts.
		return len(after) == 0
	case was.Name == "format" && is("commands"): // The first formatter that matches wins.
		return slices.Equal(before, after[:min(len(before), len(after))])
	}
	return option.IsList() && covers(after, before)
}

// covers reports whether a list matches all that a shorter one does. A pattern that starts with "!" takes matches
// away from those before it, so none may be added, and where there is one the order counts.
func covers(long, short []string) bool {
	negates := func(item string) bool { return strings.HasPrefix(item, "!") }
	shared := slices.DeleteFunc(slices.Clone(long), func(item string) bool {
		return !negates(item) && !slices.Contains(short, item)
	})
	if slices.ContainsFunc(shared, negates) {
		return len(short) == 0 || slices.Equal(shared, short)
	}
	return !slices.ContainsFunc(short, func(item string) bool { return !slices.Contains(shared, item) })
}
