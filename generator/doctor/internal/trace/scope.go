package trace

// sink is where a stream of the current command leads.
type sink struct {
	stream  Stream
	capture *capture
}

// capture gathers the output of a command substitution or of a stage in a pipeline.
type capture struct {
	text  string
	depth int
}

// scope is what surrounds the current command.
type scope struct {
	stdin          *string // nil for the client's pipe
	stdout, stderr sink
	depth          int    // of branches
	optional       bool   // see [Use]
	tested         bool   // a failure does not trip set -e
	handled        bool   // see [Action]
	incidental     bool   // see [Action]
	fallback       bool   // see [Variable]
	alternative    bool   // see [Field]
	holder         string // the variable being assigned
	filter         string // what the pipeline ends in, if that only shows the output
}

func hookScope() scope { return scope{stdout: sink{stream: Stdout}, stderr: sink{stream: Stderr}} }

func (sc scope) branch() scope {
	sc.depth++
	return sc
}
