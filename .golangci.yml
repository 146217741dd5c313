version: "2"
run:
  build-tags: [databases]
linters:
  default: standard
  enable:
    - errorlint
    - gochecknoinits
    - gocritic
    - gocyclo
    - lll
    - misspell
    - nilerr
    - revive
    - unconvert
    - unparam
  settings:
    errcheck:
      exclude-functions: # nothing is lost when these fail
        - (*os.File).Close
        - (*grind/sim/load.WallClock).Close
    gocyclo:
      min-complexity: 20
    lll:
      line-length: 120
      tab-width: 4
    revive:
      rules:
        - name: exported
        - name: package-comments
        - name: unused-parameter
        - name: var-naming
formatters:
  enable:
    - gofmt
