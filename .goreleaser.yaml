version: 2
project_name: sentinela

builds:
  - &build
    id: sentinela
    main: ./cmd/sentinela
    binary: sentinela
    env: [CGO_ENABLED=0] # linking libc slows every hook call
    flags: [-trimpath]
    ldflags: ["-s -w -X sentinela/internal/sys/version.Current={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
  - <<: *build
    id: sentinela-hook
    main: ./cmd/sentinela-hook
    binary: sentinela-hook

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files: [LICENSE, README.md, CHANGELOG.md, docs/*]

nfpms:
  - formats: [deb]
    description: Manages a team's Claude Code settings.json as code
    maintainer: The sentinela project
    license: MIT
    section: devel
    recommends: [git]
    contents:
      - src: LICENSE
        dst: /usr/share/doc/sentinela/copyright

checksum:
  name_template: checksums.txt

snapshot:
  version_template: '{{ if eq .Version "0.0.0" }}0.3.0{{ else }}{{ .Version }}{{ end }}+snapshot'

changelog:
  disable: true
