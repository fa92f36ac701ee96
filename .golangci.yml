version: "2"
linters:
  default: standard
  enable:
    - bodyclose
    - errorlint
    - gocritic
    - lll
    - misspell
    - nilerr
    - revive
    - unconvert
    - unparam
    - usestdlibvars
  exclusions:
    generated: strict
    rules:
      # A test's table may hold a long recorded message, and a marker cannot be split.
      - {linters: [lll], path: _test\.go}
      - {linters: [lll], source: \+kubebuilder}
  settings:
    lll:
      line-length: 120
    revive:
      rules:
        - name: exported
        - name: package-comments
        - name: indent-error-flow
        - name: receiver-naming
        - name: var-naming
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
