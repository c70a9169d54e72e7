package guards

import (
	"path"
	"slices"
	"strings"

	"sentinela/internal/engine"
	"sentinela/internal/sys/regex"
	"sentinela/internal/sys/wordlist"
)

// takeOverPaths finds the files that a hand-written guard names. It reads the code as text, in whatever language, so it
// can never tell that it has found them all.
func takeOverPaths(old engine.OldHook) (values engine.Values, lossless bool) {
	// Messages, redirections and calls such as process.env.HOME or reply.json() name no guarded file.
	noise := regex.Get(`>>? *\S+|[\w.]*\.\w+\(|(process|import\.meta)\.env|\\[bsw]|\$\{?\w+\}?/?`)
	code := noise.ReplaceAllString(old.Command+old.Script, " ")
	code = strings.NewReplacer(`\\.`, ".", `\.`, ".", `\/`, "/", ".*", "*").Replace(code)

	values = engine.Values{}
	for _, word := range regex.Get(`[\pL\d_*./-]+`).FindAllString(code, -1) {
		if pattern := pathPattern(word); pattern != "" {
			values["paths"] = append(values["paths"], pattern)
		}
	}
	if slices.Contains(strings.Split(old.Matcher, "|"), "Read") {
		values["reads"] = []string{"true"}
	}
	return values, false
}

// pathPattern returns the pattern for a word of a script that names a file or a folder, or "" for any other word.
func pathPattern(word string) string {
	const (
		extensions = `.lock .lockb .sum .mod .json .yaml .yml .toml .xml .ini .cfg .conf .properties .md .sql .db
			.sqlite .pem .key .crt .p12 .pfx .jks .keystore .tf .tfvars .tfstate`
		names = `.env .envrc .git .gitignore .github .ssh .aws .npmrc .pypirc .netrc id_rsa id_ed25519 Dockerfile
			Makefile LICENSE CODEOWNERS node_modules`
	)

	// A script tests a whole path, as with */migrations/* or *Cargo.lock*, where a pattern needs only the name.
	name := strings.TrimPrefix(strings.TrimLeft(strings.TrimRight(word, "*."), "*/"), "./")
	bare := strings.TrimSuffix(name, "/")
	switch extension := path.Ext(bare); {
	case strings.Trim(bare, "./*-") == "":
		return ""
	case wordlist.Has(names, bare):
		return name
	case wordlist.Has(extensions, bare):
		return "*" + bare
	case wordlist.Has(extensions, extension):
		return bare
	case name != bare && !strings.HasPrefix(word, "s/"): // It is a folder, unless it is a script for sed.
		return name
	}
	return ""
}

// takeOverBranches finds the branches that a hand-written guard names together with main or master.
func takeOverBranches(old engine.OldHook) (values engine.Values, lossless bool) {
	const name = `[\w][\w./*-]*`
	lists := regex.Get(strings.Join([]string{
		name + `(\\?\|` + name + `)+`,                      // main|qa
		`["']` + name + `["'](,?\s*["']` + name + `["'])+`, // "main", "qa"
		`=["'(]` + name + `( ` + name + `)+["')]`,          // ="main qa"
		`\bin( ` + name + `)+ *;`,                          // for branch in main qa;
		`=+ *["']?` + name + `["']?[] ]*(\|\||or|-o) .*`,   // = main || $branch = qa
	}, "|"))
	variables := regex.Get(`\$\{?\w+|[\w.]+ *===?|\b(in|or|then|exit \d)\b|-o |[;:{&].*`)

	values = engine.Values{}
	for _, list := range lists.FindAllString(old.Command+old.Script, -1) {
		list = strings.NewReplacer("refs/heads/", "", ".*", "*").Replace(variables.ReplaceAllString(list, " "))
		branches := regex.Get(name).FindAllString(list, -1)
		if slices.Contains(branches, "main") || slices.Contains(branches, "master") {
			values["branches"] = append(values["branches"], branches...)
		}
	}
	return values, false
}
