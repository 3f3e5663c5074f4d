# A tag such as v0.1.0 publishes a release. Started by hand, this only builds the archives.
name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    # A container would get sh. Naming bash also turns on pipefail.
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        # Each builds for itself. A binary can need the glibc it was built on, so Linux builds in an older image.
        include:
          - { target: x86_64-unknown-linux-gnu, runner: ubuntu-24.04, container: "ubuntu:22.04" }
          - { target: aarch64-unknown-linux-gnu, runner: ubuntu-24.04-arm, container: "ubuntu:22.04" }
          - { target: aarch64-apple-darwin, runner: macos-15 }
          - { target: x86_64-apple-darwin, runner: macos-15-intel }
    name: ${{ matrix.target }}
    runs-on: ${{ matrix.runner }}
    # Empty for macOS, which then runs without one.
    container: ${{ matrix.container }}
    timeout-minutes: 90
    steps:
      # Before the checkout, so that it finds git. SQLite, ring and others need the C compiler.
      - name: Install what the bare image lacks
        if: matrix.container
        env:
          DEBIAN_FRONTEND: noninteractive
        run: |
          apt-get update -q
          apt-get install -qy --no-install-recommends binutils ca-certificates curl gcc git jq libc6-dev
          # The runner sets a HOME that is not root's, which rustup would take for a mistake with sudo.
          export RUSTUP_INIT_SKIP_SUDO_CHECK=yes
          curl --fail --silent --show-error --retry 3 --output /tmp/rustup-init.sh https://sh.rustup.rs
          sh /tmp/rustup-init.sh -y --no-modify-path --default-toolchain none
          echo "$HOME/.cargo/bin" >>"$GITHUB_PATH"

      - uses: actions/checkout@v6
        with:
          persist-credentials: false

      - name: Install Rust
        run: rustup toolchain install stable --profile minimal --target wasm32-unknown-unknown --no-self-update

      # cargo-binstall finds the release by the crate's version.
      - name: Compare the tag with the version
        if: github.event_name == 'push'
        run: |
          version=$(cargo metadata --no-deps --format-version 1 | jq -r '.packages[] | select(.name == "goalpost").version')
          if [[ $GITHUB_REF_NAME != "v$version" ]]; then
            echo "::error::The tag is $GITHUB_REF_NAME, but Cargo.toml has the version $version"
            exit 1
          fi

      - run: scripts/release

      # A newer image would otherwise drop older systems unnoticed.
      - name: Check which glibc the binary needs
        if: runner.os == 'Linux'
        env:
          GLIBC_LIMIT: "2.35"
        run: |
          set -u
          # A name such as GLIBC_ABI_DT_RELR sorts after every number, so it fails too.
          needed=$(readelf --version-info --wide target/release/goalpost | grep -o 'GLIBC_[A-Z0-9_.]*' | sort --version-sort | tail -n 1)
          if ! printf '%s\n' "$needed" "GLIBC_$GLIBC_LIMIT" | sort --check=quiet --version-sort; then
            echo "::error::The binary needs $needed, but it must run on glibc $GLIBC_LIMIT"
            exit 1
          fi
          echo "The binary needs $needed"

      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.target }}
          path: dist/goalpost-*-${{ matrix.target }}.tar.gz*
          if-no-files-found: error

  publish:
    if: github.event_name == 'push'
    needs: build
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true

      - name: Publish the archives with their checksums
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum --check ./*.sha256
          options=(--verify-tag --generate-notes)
          if [[ $GITHUB_REF_NAME == *-* ]]; then options+=(--prerelease); fi
          gh release create "$GITHUB_REF_NAME" "${options[@]}" ./*.tar.gz ./*.sha256
