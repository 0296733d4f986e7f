name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    name: ${{ matrix.line || 'lint' }}
    runs-on: ubuntu-latest
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        line: ["", "3.4", "3.5", "4.0", "4.1", "4.2"]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: "17"
          cache: maven
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: actions/cache@v4
        with:
          path: ~/.cache/firesteel/downloads
          key: downloads-${{ matrix.line }}-${{ hashFiles('upstream.lock') }}
      - if: matrix.line == ''
        run: ci/lint
      - if: matrix.line != ''
        env:
          LINE: ${{ matrix.line }}
        run: |
          ci/line "$LINE"
          ./build.sh test --line "$LINE"
