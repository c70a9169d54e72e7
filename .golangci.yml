version: "2"
linters:
  default: standard
  enable:
    - depguard
    - errorlint
    - forbidigo
    - gocritic
    - modernize
    - nolintlint
    - unconvert
    - unparam
    - usetesting
    - wastedassign
  settings:
    # Each layer may import only itself and the layers below it; see docs/dev/architecture.md. cmd may import any.
    depguard:
      rules:
        sys:
          list-mode: lax
          files: ["${base-path}/internal/sys/**", "${base-path}/templates/**", "!$test"]
          deny: [{ pkg: sentinela, desc: it is not in a layer below this one }]
          allow:
            - sentinela/internal/sys
            - sentinela/templates
        client:
          list-mode: lax
          files: ["${base-path}/internal/client/**", "${base-path}/internal/secrets/**", "!$test"]
          deny: [{ pkg: sentinela, desc: it is not in a layer below this one }]
          allow:
            - sentinela/internal/client
            - sentinela/internal/secrets
            - sentinela/internal/sys
            - sentinela/templates
        formats:
          list-mode: lax
          files: ["${base-path}/internal/lock/**", "${base-path}/internal/entry/**", "!$test"]
          deny: [{ pkg: sentinela, desc: it is not in a layer below this one }]
          allow:
            - sentinela/internal/lock
            - sentinela/internal/entry
            - sentinela/internal/client
            - sentinela/internal/secrets
            - sentinela/internal/sys
            - sentinela/templates
        analysis:
          list-mode: lax
          files: ["${base-path}/internal/effects/**", "${base-path}/internal/worktree/**", "${base-path}/internal/toolchain/**", "!$test"]
          deny: [{ pkg: sentinela, desc: it is not in a layer below this one }]
          allow:
            - sentinela/internal/effects
            - sentinela/internal/worktree
            - sentinela/internal/toolchain
            - sentinela/internal/client
            - sentinela/internal/secrets
            - sentinela/internal/sys
            - sentinela/templates
        engine:
          list-mode: lax
          files: ["${base-path}/internal/engine/**", "!$test"]
          deny: [{ pkg: sentinela, desc: it is not in a layer below this one }]
          allow:
            - sentinela/internal/engine
            - sentinela/internal/effects
            - sentinela/internal/worktree
            - sentinela/internal/toolchain
            - sentinela/internal/client
            - sentinela/internal/secrets
            - sentinela/internal/sys
            - sentinela/templates
        runner:
          list-mode: lax
          files: ["${base-path}/internal/runner/**", "!$test"]
          deny: [{ pkg: sentinela, desc: it is not in a layer below this one }]
          allow:
            - sentinela/internal/runner
            - sentinela/internal/engine
            - sentinela/internal/effects
            - sentinela/internal/worktree
            - sentinela/internal/toolchain
            - sentinela/internal/client
            - sentinela/internal/secrets
            - sentinela/internal/sys
            - sentinela/templates
            - sentinela/internal/lock
            - sentinela/internal/entry
        recipes:
          list-mode: lax
          files: ["${base-path}/recipes/**", "!$test"]
          deny: [{ pkg: sentinela, desc: it is not in a layer below this one }]
          allow:
            - sentinela/recipes
            - sentinela/internal/engine
            - sentinela/internal/effects
            - sentinela/internal/worktree
            - sentinela/internal/toolchain
            - sentinela/internal/client
            - sentinela/internal/secrets
            - sentinela/internal/sys
            - sentinela/templates
            - sentinela/internal/lock
            - sentinela/internal/entry
        generator:
          list-mode: lax
          files: ["${base-path}/generator/**", "!$test"]
          deny: [{ pkg: sentinela, desc: it is not in a layer below this one }]
          allow:
            - sentinela/generator
            - sentinela/recipes
            - sentinela/internal/engine
            - sentinela/internal/effects
            - sentinela/internal/worktree
            - sentinela/internal/toolchain
            - sentinela/internal/client
            - sentinela/internal/secrets
            - sentinela/internal/sys
            - sentinela/templates
            - sentinela/internal/lock
            - sentinela/internal/entry
        tui:
          list-mode: lax
          files: ["${base-path}/tui/**", "!$test"]
          deny: [{ pkg: sentinela, desc: it is not in a layer below this one }]
          allow:
            - sentinela/tui
            - sentinela/generator
            - sentinela/recipes
            - sentinela/internal/engine
            - sentinela/internal/effects
            - sentinela/internal/worktree
            - sentinela/internal/toolchain
            - sentinela/internal/client
            - sentinela/internal/secrets
            - sentinela/internal/sys
            - sentinela/templates
            - sentinela/internal/lock
            - sentinela/internal/entry
        no-layer:
          files:
            - $all
            - "!${base-path}/internal/sys/**"
            - "!${base-path}/templates/**"
            - "!${base-path}/internal/client/**"
            - "!${base-path}/internal/secrets/**"
            - "!${base-path}/internal/lock/**"
            - "!${base-path}/internal/entry/**"
            - "!${base-path}/internal/effects/**"
            - "!${base-path}/internal/worktree/**"
            - "!${base-path}/internal/toolchain/**"
            - "!${base-path}/internal/engine/**"
            - "!${base-path}/internal/runner/**"
            - "!${base-path}/recipes/**"
            - "!${base-path}/generator/**"
            - "!${base-path}/tui/**"
            - "!${base-path}/cmd/**"
          deny: [{ pkg: sentinela, desc: give this package a layer in .golangci.yml first }]
        hook-program:
          files: ["${base-path}/internal/**", "${base-path}/recipes/**", "!$test"]
          deny:
            - { pkg: github.com/charmbracelet, desc: every hook call would pay for its start-up }
            - { pkg: github.com/spf13/cobra, desc: every hook call would pay for its start-up }
    forbidigo:
      analyze-types: true
      forbid:
        - { pattern: '^os\.UserHomeDir$', msg: use paths.Home }
        - { pattern: '^exec\.Command(Context)?$', msg: use package proc }
  exclusions:
    rules:
      - { linters: [forbidigo], path: '_test\.go|internal/sys/(proc|paths|scratch)/' }
    presets:
      - std-error-handling # a failed Close of a file that was only read, or of a print
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
formatters:
  enable:
    - gofmt
