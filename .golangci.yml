version: "2"
run:
  tests: true
  allow-parallel-runners: true
linters:
  default: standard
  enable: [copyloopvar, errorlint, misspell, nilerr, revive, unconvert, usestdlibvars]
  exclusions:
    presets: [std-error-handling]
    paths: [node_modules]
formatters:
  enable: [gofmt]
