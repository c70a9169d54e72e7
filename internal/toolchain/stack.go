package toolchain

import "slices"

// Stack names the languages of the project's packages, and then the tools that they have chosen.
func (p Project) Stack() (names []string) {
	languages := []struct {
		name  string
		files []string
	}{
		{"TypeScript", []string{"tsconfig.json"}},
		{"Node", []string{"package.json"}},
		{"Python", []string{"pyproject.toml", "setup.py", "requirements.txt", "pytest.ini"}},
		{"Go", []string{"go.mod"}},
		{"Rust", []string{"Cargo.toml"}},
		{"Ruby", []string{"Gemfile"}},
		{"Java", []string{"pom.xml", "build.gradle", "build.gradle.kts"}},
		{"PHP", []string{"composer.json"}},
		{"C or C++", []string{"CMakeLists.txt", "meson.build"}},
	}

	packages := p.Packages()
	for _, language := range languages {
		if slices.ContainsFunc(packages, func(dir string) bool { return hasFile(dir, language.files...) }) {
			names = append(names, language.name)
		}
	}

	for _, formatter := range p.Formatters() {
		names = append(names, formatter.Name)
	}
	if p.UsesPytest() {
		names = append(names, "pytest")
	}
	return names
}
