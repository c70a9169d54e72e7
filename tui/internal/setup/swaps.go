package setup

import (
	"fmt"
	"slices"
	"strings"

	"sentinela/generator"
	"sentinela/generator/manifest/layers"
	"sentinela/internal/engine"
)

// offerSwaps adds an item for each hand-written hook that recipes could replace. None starts ticked.
func (d *Draft) offerSwaps() {
	for _, swap := range d.State.Swaps() {
		recipes := strings.Join(names(swap.Instances), " and ")
		item := &Item{
			Kind:    Swap,
			Name:    nameOfSwap(swap),
			Group:   "Swap",
			Summary: "Takes your hook out of the settings, and turns on " + recipes,
			Details: "Any script that your hook runs stays where it is.",
			remark:  "becomes " + recipes + "; yours may do more",
			swap:    swap,
		}
		if swap.Lossless {
			item.remark = "becomes " + recipes + "; nothing is lost"
		} else {
			item.Summary += ". Read your hook first, since it may do more"
		}
		d.Items = append(d.Items, item)
	}
}

// isSwappedIn reports whether a ticked swap needs the recipe.
func (d *Draft) isSwappedIn(recipe string) bool {
	return slices.ContainsFunc(d.Items, func(item *Item) bool {
		return layers.Has(item.swap.Instances, recipe) && d.Ticked(item)
	})
}

// nameOfSwap returns the hook's command in a form that doctor's fixes to its quotes and its folder do not change.
func nameOfSwap(swap generator.Swap) string {
	return strings.TrimPrefix(shorten(commandOf(swap.Handler)), "./")
}

// removeSwappedHooks plans to take out the hooks of the ticked swaps. It finds them again by event and name, since a
// fix may have rewritten them.
func (d *Draft) removeSwappedHooks(state *generator.State) (*generator.Plan, error) {
	var chosen []generator.Swap
	all := state.Swaps()
	for _, item := range d.ticked(Swap) {
		i := slices.IndexFunc(all, func(swap generator.Swap) bool {
			return swap.Handler.Event.Key == item.swap.Handler.Event.Key && nameOfSwap(swap) == item.Name
		})
		if i < 0 {
			return nil, fmt.Errorf("the fix changes the hook %s; untick either the fix or the swap", item.Name)
		}
		chosen = append(chosen, all[i])
		all = slices.Delete(all, i, i+1)
	}
	return state.WithoutHooks(chosen), nil
}

// requestSwap gives a swap's recipes their options. Lists are added to, so that what the wizard has detected or the
// user has entered stays as well.
func requestSwap(request *generator.Request, swap generator.Swap) {
	for _, instance := range swap.Instances {
		for name, values := range instance.Values {
			edit := instance.Recipe.With(engine.Values{name: values})
			if option, _ := instance.Recipe.Option(name); option.IsList() {
				request.Append = append(request.Append, edit)
			} else {
				request.Set = append(request.Set, edit)
			}
		}
	}
}
