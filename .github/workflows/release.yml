# A tag vVERSION drafts a release. Started by hand, this only builds and tries the packages.
name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      # Each target is built on its own platform, so that the binary can be run before it is released.
      matrix:
        include:
          - { target: x86_64-unknown-linux-musl, runner: ubuntu-24.04 }
          - { target: aarch64-unknown-linux-musl, runner: ubuntu-24.04-arm }
          - { target: x86_64-apple-darwin, runner: macos-15-intel }
          - { target: aarch64-apple-darwin, runner: macos-15 }
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
      RUSTUP_TOOLCHAIN: stable
      BINARY: ${{ github.workspace }}/dist/callvet-plugin/callvet/bin/callvet
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Have the functions ordered by use
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update && sudo apt-get install --yes valgrind
          echo ORDER_FUNCTIONS=1 >> "$GITHUB_ENV"
      - name: Build
        run: |
          rustup toolchain install stable --profile minimal --target "$TARGET" --no-self-update
          packaging/build.sh dist "$TARGET"
      - name: Check that the tag is the crate's version
        if: github.ref_type == 'tag'
        run: test "$("$BINARY" --version)" = "callvet ${GITHUB_REF_NAME#v}"
      - name: Check that the binary is static
        if: runner.os == 'Linux'
        run: file "$BINARY" | grep -E 'static(ally|-pie) linked'
      - name: Try the binary
        run: packaging/try-binary.sh "$BINARY"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: |
            dist/*.tar.gz
            dist/*.tgz
            dist/*.whl
          if-no-files-found: error

  draft:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      # Each target brings the npm package `callvet`. Downloads run side by side, so each needs a folder of its own.
      - uses: actions/download-artifact@v5
        with:
          path: targets
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          mkdir dist
          for target in targets/*; do cp "$target"/* dist; done
          home=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY
          packaging/formula.sh "${GITHUB_REF_NAME#v}" dist "$home/releases/download/$GITHUB_REF_NAME" "$home"
          (cd dist && sha256sum callvet* > SHA256SUMS)
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes dist/*
