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
            - sentinela/recipes/internal/paths
            - sentinela/recipes/internal/proc
            - sentinela/recipes/internal/repo
            - sentinela/recipes/internal/store
            - sentinela/recipes/internal/text
        protocol:
          list-mode: lax
          files: ["**/recipes/hook/**", "!$test"]
          deny: [{ pkg: sentinela, desc: it is not in a layer below this one }]
          allow:
            - sentinela/recipes/hook
            - sentinela/recipes/internal/permission/rule
            - sentinela/recipes/internal/text
        effects:
          list-mode: lax
          files: ["**/recipes/internal/effects/**", "!$test"]
          deny: [{ pkg: sentinela, desc: it is not in a layer below this one }]
          allow:
            - sentinela/recipes/hook$
            - sentinela/recipes/internal/effects
            - sentinela/recipes/internal/paths
            - sentinela/recipes/internal/proc
            - sentinela/recipes/internal/repo
            - sentinela/recipes/internal/text
        engine:
          list-mode: lax
          files: ["**/recipes/internal/engine/*.go", "!$test"]
          deny: [{ pkg: sentinela, desc: it is not in a layer below this one }]
          allow:
            - sentinela/recipes/hook$
            - sentinela/recipes/internal/effects
            - sentinela/recipes/internal/permission
            - sentinela/recipes/internal/paths
            - sentinela/recipes/internal/proc
            - sentinela/recipes/internal/repo
            - sentinela/recipes/internal/store
            - sentinela/recipes/internal/text
        below-the-companion:
          files: ["**/recipes/*/**", "!$test"]
          deny:
            - { pkg: sentinela/recipes$, desc: the catalogue imports the recipes }
            - { pkg: sentinela/recipes/internal/companion, desc: the companion imports the recipes }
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
