package engine

// Watchable, embedded in the options of a guard or a rule, gives it the key "mode". The engine does the rest: a check
// in watch mode runs as usual, but its reply goes to the log and not to the client.
type Watchable struct {
	Mode string `choices:"enforce watch" unset:"enforce" help:"With watch, it only logs what it would do"`
}

func (w *Watchable) watches() bool { return w.Mode == "watch" }

// Watches reports whether the check only logs what it would do.
func (c *Check) Watches() bool {
	watchable, ok := c.Runner.(interface{ watches() bool })
	return ok && watchable.watches()
}

// IfEnforced returns the result as it would be if the check were not in watch mode. That is r itself unless a reply was
// withheld.
func (r *Result) IfEnforced() *Result {
	if r.withheld == nil {
		return r
	}
	return &Result{Check: r.Check, Hook: r.Hook, Reply: *r.withheld, Notes: r.Notes}
}
