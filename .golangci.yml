version: "2"
linters:
  default: standard
  enable:
    - depguard
    - errorlint
    - gocritic
    - modernize
    - nolintlint
    - unconvert
    - unparam
    - usetesting
    - wastedassign
  settings:
    depguard: # the layers of docs/architecture.md
      rules:
        plumbing:
          list-mode: lax
          files: ["**/recipes/internal/{paths,proc,repo,store,text,secrets,alert,transcript}/*.go", "!$test"]
          deny: [{ pkg: sentinela, desc: it is not in a layer below this one }]
          allow:
            - sentinela/internal/sys/paths
            - sentinela/internal/sys/proc
            - sentinela/internal/sys/repo
            - sentinela/internal/sys/store
            - sentinela/internal/sys/text
        protocol:
          list-mode: lax
          files: ["**/internal/client/hook/**", "!$test"]
          deny: [{ pkg: sentinela, desc: it is not in a layer below this one }]
          allow:
            - sentinela/internal/client/hook
            - sentinela/internal/client/permission/rule
            - sentinela/internal/sys/text
        effects:
          list-mode: lax
          files: ["**/internal/effects/**", "!$test"]
          deny: [{ pkg: sentinela, desc: it is not in a layer below this one }]
          allow:
            - sentinela/internal/client/hook$
            - sentinela/internal/effects
            - sentinela/internal/sys/paths
            - sentinela/internal/sys/proc
            - sentinela/internal/sys/repo
            - sentinela/internal/sys/text
        engine:
          list-mode: lax
          files: ["**/internal/engine/*.go", "!$test"]
          deny: [{ pkg: sentinela, desc: it is not in a layer below this one }]
          allow:
            - sentinela/internal/client/hook$
            - sentinela/internal/effects
            - sentinela/internal/client/permission
            - sentinela/internal/sys/paths
            - sentinela/internal/sys/proc
            - sentinela/internal/sys/repo
            - sentinela/internal/sys/store
            - sentinela/internal/sys/text
        below-the-companion:
          files: ["**/recipes/*/**", "!$test"]
          deny:
            - { pkg: sentinela/recipes$, desc: the catalogue imports the recipes }
            - { pkg: sentinela/internal/runner, desc: the companion imports the recipes }
        hook-program:
          files: ["**/recipes/**", "!$test"]
          deny:
            - { pkg: sentinela/generator, desc: the generator imports the recipes }
            - { pkg: sentinela/tui, desc: the wizard imports the recipes }
            - { pkg: github.com/charmbracelet, desc: every hook call would pay for its start-up }
        generator:
          files: ["**/generator/**", "!$test"]
          deny: [{ pkg: sentinela/tui, desc: the wizard imports the generator }]
  exclusions:
    presets:
      - std-error-handling # a failed Close of a file that was only read, or of a print
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
formatters:
  enable:
    - gofmt
