package cli

import (
	"github.com/spf13/cobra"

	"sentinela/generator"
)

func (a *app) schemaCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "schema",
		Short:   "Print the manifest's JSON Schema, for editors",
		Example: "  sentinela schema > .claude/sentinela.schema.json",
		Args:    cobra.NoArgs,
		Run:     func(*cobra.Command, []string) { a.out.write(string(generator.Schema())) },
	}
}
