name: release
on:
  push:
    tags: ["v*"]
permissions:
  contents: write
jobs:
  release:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
          cache: false
      - name: Build
        run: |
          export HOMEPAGE="$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
          export DOWNLOADS="$HOMEPAGE/releases/download/$GITHUB_REF_NAME"
          make dist vsix VERSION="${GITHUB_REF_NAME#v}"
      - name: Draft the release
        run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes dist/*
        env:
          GH_TOKEN: ${{ github.token }}
