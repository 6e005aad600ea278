# Linux is covered by .ci/run. These are the systems that it cannot try.
name: Platforms

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, macos-15-intel, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    env:
      CGO_ENABLED: "0"
    steps:
      - name: Keep line ends as they are, for the golden files
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - name: The sandbox, with the real Seatbelt
        if: runner.os == 'macOS'
        run: make test-platform
      - name: All tests
        if: ${{ !cancelled() }}
        run: go test -timeout 30m ./...
