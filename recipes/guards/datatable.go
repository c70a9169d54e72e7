package guards

import (
	"strings"

	"sentinela/internal/sys/wordlist"
)

// wipe is one row of data-guard's table. Each row has examples in testdata/wipes.txt.
type wipe struct {
	programs string // The names are separated by spaces.
	harm     string // It completes the sentence "The program would ...".
	// arguments and unless are lists of patterns without their program, separated by commas. The row applies if one of
	// arguments matches and none of unless does.
	arguments, unless string
	// statements, if set, reports whether the text that a database's client is given wipes data.
	statements func(text string) bool
	// wholeBucket limits the row to a command that names a bucket, and not a folder in one.
	wholeBucket bool
}

// isFor reports whether the row is about a program. The row for mkfs is also about mkfs.ext4.
func (w wipe) isFor(program string) bool {
	return wordlist.Has(w.programs, program) || w.programs == "mkfs mke2fs" && strings.HasPrefix(program, "mkfs.")
}

// isBucket reports whether an argument is a whole bucket, such as s3://assets/.
func isBucket(arg string) bool {
	_, name, isURL := strings.Cut(arg, "://")
	return isURL && !strings.Contains(strings.TrimRight(name, "/*"), "/")
}

// onlyShows lists the arguments with which any program only says what it would do. The option -h counts only in some
// rows, since a database's client takes it for the host.
const onlyShows = "--help, -help, help, --version, --dry-run, --dryrun"

const (
	wipesDatabase  = "wipe a database"
	wipesRecords   = "drop or empty a table, a collection or a database"
	wipesVolumes   = "delete volumes and the data in them"
	wipesResources = "destroy infrastructure"
	wipesBucket    = "delete a bucket or all that it holds"
	wipesDevice    = "overwrite a device"
)

var wipes = []wipe{
	{programs: "prisma", harm: wipesDatabase, unless: "-h",
		arguments: "migrate reset, db push --force-reset, db push --accept-data-loss"},
	{programs: "drizzle-kit", harm: wipesRecords, arguments: "push* --force, drop", unless: "-h, --explain"},
	{programs: "supabase", harm: wipesDatabase, arguments: "db reset, stop --no-backup, projects delete", unless: "-h"},
	{programs: "alembic", harm: wipesDatabase, arguments: "downgrade base", unless: "--sql, -h"},
	{programs: "manage.py django-admin django", harm: wipesDatabase, unless: "--plan, -h",
		arguments: "flush, reset_db, reset_schema, migrate * zero"},
	{programs: "rails rake", harm: wipesDatabase, unless: "-h, -T, -D, -n",
		arguments: "** db:drop*, ** db:reset*, ** db:purge*, ** db:migrate:reset, ** db:schema:load*, " +
			"** db:truncate_all, ** db:seed:replant"},
	{programs: "artisan", harm: wipesDatabase, unless: "--pretend, -h",
		arguments: "migrate:fresh, migrate:refresh, migrate:reset, db:wipe"},
	{programs: "console doctrine", harm: wipesDatabase, unless: "--append, -h",
		arguments: "d*:d*:d* --force, d*:d*:d* -f, d*:s*:d* --force, d*:s*:d* -f, orm:schema-tool:drop --force, " +
			"d*:f*:l*"},
	{programs: "dotnet", harm: wipesDatabase, arguments: "ef database drop", unless: "-h"},
	{programs: "mix", harm: wipesDatabase, arguments: "ecto.drop, ecto.reset"},
	{programs: "npm pnpm yarn bun composer make just task", harm: "run a script that is named for wiping a database",
		arguments: "** db*reset, ** db:reset:*, ** db*drop, ** db*wipe, ** db*nuke, ** db*fresh, ** reset*db, " +
			"** drop*db, ** database*reset, ** prisma*reset, ** supabase*reset, ** migrate*reset, ** migrate*fresh",
		unless: "-n, install, i, add, remove, view, test, run test, ** db*refresh"},

	{programs: "psql pgcli mysql mariadb mycli sqlite3 duckdb sqlcmd clickhouse-client cqlsh cockroach turso wrangler",
		harm: wipesRecords, statements: wipesInSQL, unless: ":memory:"},
	{programs: "mongosh mongo", harm: wipesRecords, statements: wipesInMongo},
	{programs: "redis-cli valkey-cli", harm: wipesDatabase, statements: wipesInRedis,
		arguments: "flushall, flushdb, FLUSHALL, FLUSHDB"},
	{programs: "dropdb pg_dropcluster", harm: wipesDatabase, arguments: "**"},
	{programs: "mysqladmin mariadb-admin", harm: wipesDatabase, arguments: "drop"},

	{programs: "docker podman nerdctl", harm: wipesVolumes,
		arguments: "compose down -v, compose down --volumes, volume prune, volume rm, volume remove, " +
			"system prune --volumes"},
	{programs: "docker-compose podman-compose sail", harm: wipesVolumes, arguments: "down -v, down --volumes"},
	{programs: "terraform tofu terragrunt", harm: wipesResources, unless: "-h",
		arguments: "destroy, apply -destroy, run-all destroy, run destroy"},
	{programs: "pulumi", harm: wipesResources, arguments: "destroy, down, dn", unless: "--preview-only, -h"},
	{programs: "cdk", harm: wipesResources, arguments: "destroy", unless: "-h"},
	{programs: "kubectl oc", harm: "delete a namespace or a volume, and all that it holds", unless: "-h",
		arguments: "delete ns, delete ns/*, delete namespace*, delete project, delete pv, delete pvc, delete pvc/*, " +
			"delete persistentvolume*"},
	{programs: "aws", harm: wipesResources, unless: "** help",
		arguments: "rds delete-db-instance, rds delete-db-cluster, dynamodb delete-table, cloudformation delete-stack"},
	{programs: "aws", harm: wipesBucket, arguments: "s3 rb, s3api delete-bucket", unless: "** help"},
	{programs: "aws", harm: wipesBucket, arguments: "s3 rm --recursive", unless: "--exclude", wholeBucket: true},
	{programs: "gcloud", harm: wipesBucket, arguments: "storage rm -r, storage rm --recursive", wholeBucket: true},
	{programs: "gcloud", harm: wipesResources,
		arguments: "storage buckets delete, sql instances delete, sql databases delete, projects delete"},
	{programs: "gsutil", harm: wipesBucket, arguments: "rb, rm -r", wholeBucket: true},
	{programs: "az", harm: wipesResources, unless: "-h",
		arguments: "group delete, storage account delete, storage container delete"},

	{programs: "mkfs mke2fs", harm: wipesDevice, arguments: "** /dev/*", unless: "** /dev/shm/*"},
	{programs: "dd", harm: wipesDevice, arguments: "** of=/dev/*",
		unless: "** of=/dev/null, ** of=/dev/zero, ** of=/dev/std*, ** of=/dev/fd/*, ** of=/dev/shm/*, ** of=/dev/tty"},
}
