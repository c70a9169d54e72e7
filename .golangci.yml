version: "2"
linters:
  default: standard
  enable:
    - errorlint
    - gocritic
    - modernize
    - nolintlint
    - unconvert
    - unparam
    - usetesting
    - wastedassign
  exclusions:
    presets:
      - std-error-handling # a failed Close of a file that was only read, or of a print
formatters:
  enable:
    - gofmt
