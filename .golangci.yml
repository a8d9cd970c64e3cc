version: "2"
linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, errorlint, nilerr, nolintlint, rowserrcheck, unconvert, unparam]
  settings:
    errcheck:
      # A bufio.Writer keeps its first error for Flush.
      exclude-functions: ["fmt.Fprint(*bufio.Writer)", "fmt.Fprintf(*bufio.Writer)", "fmt.Fprintln(*bufio.Writer)"]
    depguard:
      # Imports run one way. Tests may also use capture/fixture, and build on other layers.
      rules:
        catalogue:
          files: ["${base-path}/catalogue/**", "!$test"]
          deny:
            - {pkg: github.com/rejudge/rejudge, desc: catalogue imports nothing else of ours}
        capture:
          files: ["${base-path}/capture/**", "!$test"]
          list-mode: lax
          allow: [github.com/rejudge/rejudge/capture]
          deny:
            - {pkg: github.com/rejudge/rejudge, desc: capture imports nothing else of ours}
            - {pkg: github.com/duckdb, desc: capture judges nothing}
        queries:
          files: ["${base-path}/queries/**", "!$test"]
          list-mode: lax
          allow: [github.com/rejudge/rejudge/capture, github.com/rejudge/rejudge/catalogue]
          deny:
            - {pkg: github.com/rejudge/rejudge, desc: queries may import capture and catalogue}
        report:
          files: ["${base-path}/report/**", "!$test"]
          list-mode: lax
          allow: [github.com/rejudge/rejudge/capture, github.com/rejudge/rejudge/catalogue, github.com/rejudge/rejudge/report]
          deny:
            - {pkg: github.com/rejudge/rejudge, desc: report may import capture and catalogue}
        migrate:
          files: ["${base-path}/migrate/**", "!$test"]
          list-mode: lax
          allow: [github.com/rejudge/rejudge/capture, github.com/rejudge/rejudge/catalogue, github.com/rejudge/rejudge/report]
          deny:
            - {pkg: github.com/rejudge/rejudge, desc: "migrate may import capture, catalogue and report"}
formatters:
  enable: [gofmt]
