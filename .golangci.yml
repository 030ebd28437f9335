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
      # Imports point one way. The layers are listed from the lowest, each with all that it may import of the project.
      rules:
        base:
          files: ["**/internal/base/**", "**/deploy/*.go", "**/domain/*.go", "**/actor/*.go", "**/cluster/*.go", "!$test"]
          list-mode: lax
          deny: &project [{pkg: github.com/troupe/troupe, desc: see docs/architecture.md}]
          allow:
            - github.com/troupe/troupe/internal/base/
        message:
          files: ["**/internal/message/*.go", "!$test"]
          list-mode: lax
          deny: *project
          allow:
            - github.com/troupe/troupe/domain
            - github.com/troupe/troupe/internal/base/
        store:
          files: ["**/store/**", "!$test"]
          list-mode: lax
          deny: *project
          allow:
            - github.com/troupe/troupe/domain
            - github.com/troupe/troupe/internal/base/
            - github.com/troupe/troupe/store
        saga: # links no runtime
          files: ["**/saga/*.go", "**/internal/subscription/spec/*.go", "!$test"]
          list-mode: lax
          deny: *project
          allow:
            - github.com/troupe/troupe/domain
            - github.com/troupe/troupe/internal/base/
            - github.com/troupe/troupe/internal/message
            - github.com/troupe/troupe/internal/subscription/spec
            - github.com/troupe/troupe/store$
        clients: # link no runtime
          files: ["**/remote/auth/*.go", "**/remote/client/*.go", "**/remote/discovery/*.go", "**/remote/internal/**", "**/remote/wire/*.go", "!$test"]
          list-mode: lax
          deny: *project
          allow:
            - github.com/troupe/troupe/domain
            - github.com/troupe/troupe/internal/base/
            - github.com/troupe/troupe/internal/message
            - github.com/troupe/troupe/remote/internal/
            - github.com/troupe/troupe/remote/wire
        wait:
          files: ["**/internal/wait/*.go", "**/internal/importer/*.go", "!$test"]
          list-mode: lax
          deny: *project
          allow:
            - github.com/troupe/troupe/domain
            - github.com/troupe/troupe/internal/base/
            - github.com/troupe/troupe/internal/message
        declarations:
          files: ["**/internal/declarations/*.go", "!$test"]
          list-mode: lax
          deny: *project
          allow:
            - github.com/troupe/troupe/deploy
            - github.com/troupe/troupe/domain
            - github.com/troupe/troupe/internal/base/
            - github.com/troupe/troupe/store$
        core:
          files: ["**/internal/core/**", "!$test"]
          list-mode: lax
          deny: *project
          allow:
            - github.com/troupe/troupe/deploy
            - github.com/troupe/troupe/domain
            - github.com/troupe/troupe/internal/base/
            - github.com/troupe/troupe/internal/core/
            - github.com/troupe/troupe/internal/declarations
            - github.com/troupe/troupe/internal/message
            - github.com/troupe/troupe/store$
        partition:
          files: ["**/partition/*.go", "!$test"]
          list-mode: lax
          deny: *project
          allow:
            - github.com/troupe/troupe/actor
            - github.com/troupe/troupe/domain
            - github.com/troupe/troupe/internal/base/
            - github.com/troupe/troupe/internal/core/
            - github.com/troupe/troupe/internal/message
            - github.com/troupe/troupe/store$
        feeds:
          files: ["**/internal/feeds/*.go", "**/internal/live/*.go", "!$test"]
          list-mode: lax
          deny: *project
          allow:
            - github.com/troupe/troupe/domain
            - github.com/troupe/troupe/internal/base/
            - github.com/troupe/troupe/internal/core/
            - github.com/troupe/troupe/internal/message
            - github.com/troupe/troupe/internal/subscription/progress # for erasures' notices
            - github.com/troupe/troupe/store$
        subscription:
          files: ["**/internal/subscription/**", "!$test"]
          list-mode: lax
          deny: *project
          allow:
            - github.com/troupe/troupe/actor
            - github.com/troupe/troupe/deploy
            - github.com/troupe/troupe/domain
            - github.com/troupe/troupe/internal/base/
            - github.com/troupe/troupe/internal/core/
            - github.com/troupe/troupe/internal/declarations
            - github.com/troupe/troupe/internal/message
            - github.com/troupe/troupe/internal/subscription/
            - github.com/troupe/troupe/internal/wait
            - github.com/troupe/troupe/saga
            - github.com/troupe/troupe/store$
        erasure:
          files: ["**/internal/erasure/**", "!$test"]
          list-mode: lax
          deny: *project
          allow:
            - github.com/troupe/troupe/cluster
            - github.com/troupe/troupe/deploy
            - github.com/troupe/troupe/domain
            - github.com/troupe/troupe/internal/base/
            - github.com/troupe/troupe/internal/core/
            - github.com/troupe/troupe/internal/declarations
            - github.com/troupe/troupe/internal/erasure/
            - github.com/troupe/troupe/internal/message
            - github.com/troupe/troupe/internal/subscription/progress
            - github.com/troupe/troupe/store$
        remote:
          files: ["**/remote/**", "!$test"]
          list-mode: lax
          deny: *project
          allow:
            - github.com/troupe/troupe/actor
            - github.com/troupe/troupe/deploy
            - github.com/troupe/troupe/domain
            - github.com/troupe/troupe/internal/base/
            - github.com/troupe/troupe/internal/core/
            - github.com/troupe/troupe/internal/feeds
            - github.com/troupe/troupe/internal/importer
            - github.com/troupe/troupe/internal/live
            - github.com/troupe/troupe/internal/message
            - github.com/troupe/troupe/internal/wait
            - github.com/troupe/troupe/partition
            - github.com/troupe/troupe/remote/
        ops:
          files: ["**/internal/ops/**", "!**/interop/**", "!$test"]
          list-mode: lax
          deny: *project
          allow:
            - github.com/troupe/troupe/cluster
            - github.com/troupe/troupe/deploy
            - github.com/troupe/troupe/domain
            - github.com/troupe/troupe/internal/base/
            - github.com/troupe/troupe/internal/core/
            - github.com/troupe/troupe/internal/declarations
            - github.com/troupe/troupe/internal/erasure
            - github.com/troupe/troupe/internal/message
            - github.com/troupe/troupe/internal/subscription
            - github.com/troupe/troupe/partition
            - github.com/troupe/troupe/remote/
            - github.com/troupe/troupe/saga
            - github.com/troupe/troupe/store
        harness: # is for tests and benchmarks only
          files: ["$all", "!**/internal/harness/**", "!**/bench/**", "!$test"]
          deny:
            - pkg: github.com/troupe/troupe/internal/harness
        cores: # are passive, so that a seed replays exactly
          files: ["**/internal/core/**", "**/internal/subscription/core/*.go", "**/internal/erasure/core/*.go", "!$test"]
          deny:
            - pkg: github.com/troupe/troupe/actor
            - pkg: github.com/troupe/troupe/internal/base/async
            - pkg: crypto/rand
            - pkg: math/rand
            - pkg: sync
        examples: # use only what users may
          files: ["**/examples/**", "!$test"]
          deny:
            - pkg: github.com/troupe/troupe/actor
            - pkg: github.com/troupe/troupe/cluster
            - pkg: github.com/troupe/troupe/internal
            - pkg: github.com/troupe/troupe/partition
            - pkg: github.com/troupe/troupe/remote/caller
            - pkg: github.com/troupe/troupe/remote/channel
            - pkg: github.com/troupe/troupe/remote/gateway
            - pkg: github.com/troupe/troupe/remote/signal
            - pkg: github.com/troupe/troupe/remote/wire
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
