package guards

import (
	"os"
	"strings"
	"testing"

	"sentinela/internal/engine"
	"sentinela/internal/sys/scratch"
	"sentinela/internal/sys/text"
)

// examplesIn returns the lines of a file in testdata, without its heading.
func examplesIn(t *testing.T, name string) []string {
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return text.Lines(string(data))[1:]
}

func TestDataGuardOnItsExamples(t *testing.T) {
	examples := examplesIn(t, "wipes.txt")
	p := scratch.New(t)
	p.Write("wipe.sql", "/* Start again. */\r\nTRUNCATE users;\r\n", "drop_table.sql", "select 1; -- drop table users\n")
	g := guard(p, DataGuard, nil)

	var caught []string
	for _, example := range examples {
		if command, asks := strings.CutPrefix(example, "? "); asks {
			g.expect("Bash", "ask: data-guard: ", command)
			caught = append(caught, g.verdict("Bash", commandInput(command)))
		} else {
			g.expect("Bash", "", command)
		}
	}

	reasons := strings.Join(caught, "\n")
	for _, row := range wipes {
		hasExample := false
		for program := range strings.FieldsSeq(row.programs + " mkfs.ext4") {
			hasExample = hasExample || row.isFor(program) && strings.Contains(reasons, program+" would "+row.harm)
		}
		if !hasExample {
			t.Errorf("no example shows that %s would %s", row.programs, row.harm)
		}
	}
}

func TestDataGuardTakesATeamsCommandsAndExceptions(t *testing.T) {
	g := guard(scratch.New(t), DataGuard, engine.Values{
		"commands": {"reseed --all"},
		"except":   {"docker compose -p test down", "docker exec test-db"},
	})
	g.expect("Bash", "ask: this project lists", "reseed --all\ndocker exec web reseed --all")
	g.expect("Bash", "ask: would delete volumes", "docker compose -p test down -v; docker compose down -v")
	g.expect("Bash", "", "reseed users\ndocker compose -p test down -v\ndocker exec test-db psql -c 'truncate a'")

	err := (&dataGuard{Except: engine.CommandList{"a | b"}}).Validate()
	if err == nil || !strings.Contains(err.Error(), `"a | b" must be plain words`) {
		t.Errorf("got the error %v for a pipe", err)
	}
}
