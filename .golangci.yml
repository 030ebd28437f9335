version: "2"

linters:
  default: standard
  enable:
    - asciicheck
    - bidichk
    - bodyclose
    - containedctx
    - copyloopvar
    - depguard
    - dupword
    - durationcheck
    - errname
    - errorlint
    - exhaustive
    - exptostd
    - fatcontext
    - forbidigo
    - gocheckcompilerdirectives
    - gochecknoinits
    - gocognit
    - gocritic
    - godot
    - gosec
    - intrange
    - makezero
    - mirror
    - misspell
    - modernize
    - nilnesserr
    - noctx
    - nolintlint
    - predeclared
    - reassign
    - revive
    - sloglint
    - thelper
    - tparallel
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
    - whitespace
  settings:
    depguard:
      # Imports point one way: domain <- store <- partition <- saga, remote <- root.
      rules:
        domain:
          files: ["**/domain/*.go", "!$test"]
          deny:
            - pkg: github.com/troupe/troupe/store
            - pkg: github.com/troupe/troupe/actor
            - pkg: github.com/troupe/troupe/cluster
        below-saga-and-remote:
          files: ["**/partition/*.go", "**/store/**", "**/actor/*.go", "**/cluster/*.go", "!$test"]
          deny:
            - pkg: github.com/troupe/troupe/saga
            - pkg: github.com/troupe/troupe/remote
        saga:
          files: ["**/saga/*.go", "!$test"]
          deny:
            - pkg: github.com/troupe/troupe/remote
        remote:
          files: ["**/remote/**", "!$test"]
          deny:
            - pkg: github.com/troupe/troupe/saga
    exhaustive:
      default-signifies-exhaustive: true
    forbidigo:
      analyze-types: true
      forbid:
        - pattern: ^(os\.Exit|log\.Fatal.*|fmt\.Print.*)$
          msg: troupe lives in someone else's process
        - pattern: ^(strconv\.(Append)?Quote.*|fastjson\.Value\.(MarshalTo|String))$
          msg: its escapes are Go's, not JSON's
    gocognit:
      min-complexity: 25
    gosec:
      # Conversions between integer types are of positions, counts and hashes, whose ranges are known.
      excludes: [G115]
    misspell:
      locale: UK
      mode: restricted
      ignore-rules: [serialize, serializes, synchronize, canonicalizing, recognize, initialize, color, dialed]
    nolintlint:
      require-explanation: true
      require-specific: true
    thelper:
      # A closure that is given a test is most often the test's own body.
      test: {begin: false}
  exclusions:
    presets: [std-error-handling]
    rules:
      - path: ^(examples|bench)/|_test\.go$
        linters: [forbidigo]
      - path: ^bench/|_test\.go$
        linters: [gosec]
      # The README's program is kept short.
      - path: ^examples/bank/main\.go$
        linters: [errcheck, revive]

formatters:
  enable: [gofumpt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/troupe/troupe]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
