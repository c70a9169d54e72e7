package trace

// sink is where a stream of the current command leads.
type sink struct {
	stream  Stream
	capture *capture // Set if the code itself reads the output.
}

// capture gathers the output of a command substitution or of a stage in a pipeline.
type capture struct {
	text  string
	depth int // The scope's depth where the capture began.
}

// scope is what surrounds the current command: its streams, and the kind of code that it is in. It is passed by value,
// so a change holds only for the code below the place that makes it.
type scope struct {
	stdin          *string // The text on standard input, or nil for the client's pipe.
	stdout, stderr sink
	depth          int    // The number of branches around the command.
	optional       bool   // See [Reference.Optional].
	tested         bool   // The command's status is tested, so a failure does not trip set -e.
	handled        bool   // See [Action.Handled].
	incidental     bool   // See [Action.Incidental].
	fallback       bool   // See [Variable.Fallback].
	defaulted      bool   // See [Variable.Defaulted].
	alternative    bool   // See [Field.Fallback].
	assignedTo     string // The variable that is being assigned.
	filter         string // The program that ends the pipeline, if it only shows the output, as tail does.
}

// hookScope returns the scope of the hook's own command, whose streams lead to the client.
func hookScope() scope { return scope{stdout: sink{stream: Stdout}, stderr: sink{stream: Stderr}} }

// branch returns the scope of code that may or may not run.
func (sc scope) branch() scope {
	sc.depth++
	return sc
}
