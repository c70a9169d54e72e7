package forge

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"sentinela/internal/effects/shell"
	"sentinela/internal/sys/getopt"
	"sentinela/internal/sys/wordlist"
)

// request is a call to the API of GitHub, GitLab or Gitea.
type request struct {
	method string
	path   string
	fields []string // Each is written as name=value.
	body   string   // This is JSON, or "" if there is no body.
}

// apiCommand reads gh api and its like.
func apiCommand(cmd *shell.Command) []Write {
	const spec = "-X= --method= -f= --raw-field= -F= --field= -H= --header= --input= -q= --jq= -t= --template= " +
		"--hostname= --cache= -p= --preview="
	o := getopt.Parse(cmd.Args[2:], spec)
	r := request{method: o.Value("-X", "--method"), path: o.Operand(0), fields: o.Values("-f", "--raw-field")}

	for _, field := range o.Values("-F", "--field") {
		name, value, _ := strings.Cut(field, "=")
		r.fields = append(r.fields, name+"="+valueOrFile(cmd, value))
	}
	if o.Has("--input") {
		r.body = valueOrFile(cmd, "@"+o.Value("--input"))
	}
	return r.writes()
}

// curl reads the requests that curl sends to the API of a forge.
func curl(cmd *shell.Command) (writes []Write) {
	const spec = "-X= --request= -d= --data= --data-raw= --data-binary= --json= -H= --header= -u= --user= -o= --url="
	o := getopt.Parse(cmd.Args[1:], spec)

	for _, address := range append(o.Values("--url"), o.Operands...) {
		_, rest, _ := strings.Cut(address, "://")
		host, path, _ := strings.Cut(rest, "/")
		isForge := host == "api.github.com" || strings.HasPrefix(path, "api/v") && strings.Contains(host, "git")
		if !isForge {
			continue
		}

		r := request{method: o.Value("-X", "--request"), path: path}
		r.body = valueOrFile(cmd, o.Value("-d", "--data", "--data-raw", "--data-binary", "--json"))
		writes = append(writes, r.writes()...)
	}
	return writes
}

// valueOrFile returns the text of the file that a value such as @body.json names, or else the value.
func valueOrFile(cmd *shell.Command, value string) string {
	name, isFile := strings.CutPrefix(value, "@")
	switch {
	case !isFile:
		return value
	case name == "-":
		return cmd.Input("")
	}
	return cmd.Input(name)
}

// field returns a parameter of the request. The value is unknown if the body is, and "" if it is not given. The
// placeholders that gh and glab fill in with the current branch are unknown too.
func (r request) field(name string) string {
	for _, field := range slices.Backward(r.fields) {
		if value, found := strings.CutPrefix(field, name+"="); found {
			return strings.NewReplacer("{branch}", shell.Unknown, ":branch", shell.Unknown).Replace(value)
		}
	}

	switch value := gjson.Get(r.body, name); {
	case value.Exists():
		return value.String()
	case r.body != "" && !gjson.Valid(r.body):
		return shell.Unknown
	}
	return ""
}

// writes lists the changes to branches that the request would make.
func (r request) writes() []Write {
	path, query, _ := strings.Cut(r.path, "?")
	if query != "" {
		r.fields = append(strings.Split(query, "&"), r.fields...)
	}

	method := strings.ToUpper(r.method)
	sendsData := r.body != "" || len(r.fields) > 0 && query == ""
	if method == "" && sendsData { // Both gh api and curl then default to POST.
		method = "POST"
	}
	if method == "" || method == "GET" || method == "HEAD" {
		return nil
	}
	if strings.HasSuffix(path, "graphql") {
		return r.mutations()
	}

	project, resource := splitProject(path)
	write, isWrite := r.write(method, unescaped(resource))
	if !isWrite {
		return nil
	}
	write.Project = project
	return []Write{write}
}

// splitProject cuts an API path into the repository and the resource: repos/me/app/merges gives "me/app" and "merges".
// The resource is "" if the path is about no repository.
func splitProject(path string) (project, resource string) {
	path = "/" + path
	if _, rest, found := strings.Cut(path, "/repos/"); found {
		owner, rest, _ := strings.Cut(rest, "/")
		name, resource, _ := strings.Cut(rest, "/")
		// In repos/$REPO/contents, one variable holds both the owner and the name.
		if !shell.Known(owner) && wordlist.Has("contents git merges merge-upstream branches pulls", name) {
			return owner, rest
		}
		return owner + "/" + name, resource
	}

	// GitLab names a project in one escaped part, as in projects/me%2Fapp.
	_, rest, _ := strings.Cut(path, "/projects/")
	project, resource, _ = strings.Cut(rest, "/")
	return unescaped(project), resource
}

// unescaped decodes a part of a URL, and makes gh's placeholder {branch} unknown.
func unescaped(text string) string {
	plain, _ := url.PathUnescape(text)
	return strings.ReplaceAll(cmp.Or(plain, text), "{branch}", shell.Unknown)
}

// write reads a request that is not a GET, given the part of its path that follows the repository.
func (r request) write(method, resource string) (write Write, isWrite bool) {
	under := func(prefix string) bool { return strings.HasPrefix(resource, prefix) }
	after := func(prefix string) string { return strings.TrimPrefix(resource, prefix) }

	switch {
	case under("contents/"), under("repository/files/"), resource == "repository/commits":
		return Write{Branch: branchName(cmp.Or(r.field("new_branch"), r.field("branch")))}, true
	case under("git/refs/heads/"):
		return Write{Branch: after("git/refs/heads/"), Forced: r.field("force") == "true"}, true
	case under("git/refs/" + shell.Unknown):
		return Write{Branch: shell.Unknown}, true
	case resource == "git/refs":
		ref := r.field("ref")
		mayBeBranch := strings.HasPrefix(ref, "refs/heads/") || strings.HasPrefix(ref, shell.Unknown)
		return Write{Branch: branchName(ref)}, mayBeBranch
	case resource == "merges":
		return Write{Branch: branchName(r.field("base"))}, true
	case resource == "merge-upstream":
		return Write{Branch: branchName(r.field("branch"))}, true
	case under("branches/") && strings.HasSuffix(resource, "/rename"):
		return Write{Branch: strings.TrimSuffix(after("branches/"), "/rename")}, true
	case under("repository/branches/") && method == "DELETE":
		return Write{Branch: after("repository/branches/")}, true
	case under("pulls/"), under("merge_requests/"):
		return Write{Merge: true}, strings.HasSuffix(resource, "/merge")
	}
	return Write{}, false
}

func branchName(ref string) string { return strings.TrimPrefix(ref, "refs/heads/") }

// mutations reads a call to GitHub's GraphQL API, which mostly names a branch by an id.
func (r request) mutations() (writes []Write) {
	query := r.field("query")
	calls := func(names ...string) bool {
		return strings.Contains(query, "mutation") &&
			slices.ContainsFunc(names, func(name string) bool { return strings.Contains(query, name) })
	}

	if calls("mergePullRequest", "enablePullRequestAutoMerge", "enqueuePullRequest") {
		writes = append(writes, Write{Merge: true})
	}
	if calls("createCommitOnBranch") {
		writes = append(writes, Write{Branch: branchName(r.committedBranch(query))})
	}
	if calls("updateRef", "deleteRef", "mergeBranch") {
		writes = append(writes, Write{Branch: shell.Unknown})
	}
	return writes
}

// committedBranch finds the value of branchName: a string in the query, or a variable.
func (r request) committedBranch(query string) string {
	_, rest, _ := strings.Cut(query, "branchName:")
	rest = strings.TrimSpace(rest)

	if quoted, isString := strings.CutPrefix(rest, `"`); isString {
		name, _, _ := strings.Cut(quoted, `"`)
		return name
	}
	if variable, isVariable := strings.CutPrefix(rest, "$"); isVariable {
		name := variable[:max(strings.IndexAny(variable, " ,}\n"), 0)]
		return cmp.Or(r.field(name), r.field("variables."+name), shell.Unknown)
	}
	return cmp.Or(r.field("input[branch][branchName]"), r.field("variables.input.branch.branchName"), shell.Unknown)
}
