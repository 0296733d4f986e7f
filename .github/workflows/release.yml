name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    name: ${{ matrix.line }}
    runs-on: ubuntu-latest
    timeout-minutes: 120
    strategy:
      matrix:
        line: ["3.4", "3.5", "4.0", "4.1", "4.2"]
    env:
      LINE: ${{ matrix.line }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: "17"
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: The tag must name the version in pom.xml
        run: grep --line-regexp --fixed-strings "  <version>${GITHUB_REF_NAME#v}</version>" pom.xml
      - run: ./build.sh dist --line "$LINE"
      - run: ci/line "$LINE"
      - run: ./build.sh test --line "$LINE"
      - uses: actions/upload-artifact@v4
        with:
          name: dist-${{ matrix.line }}
          path: dist/*
          compression-level: 0
          if-no-files-found: error

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes dist/*
