name: Release

on:
  push:
    tags: ["v[0-9]+.*"]

permissions:
  contents: write

env:
  GH_TOKEN: ${{ github.token }}

jobs:
  draft:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - name: Check the tag against Cargo.toml
        run: grep -Fx "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - name: Check that cargo-binstall can find this release
        run: grep -Fx "repository = \"$GITHUB_SERVER_URL/$GITHUB_REPOSITORY\"" Cargo.toml
      - name: Point the installers at this release
        run: scripts/stamp-installers "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/releases/download/$GITHUB_REF_NAME" installers
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --notes-file CHANGELOG.md installers/*

  archives:
    needs: draft
    strategy:
      matrix:
        include:
          - { os: ubuntu-latest, target: x86_64-unknown-linux-musl, tool: cargo-zigbuild }
          - { os: ubuntu-latest, target: aarch64-unknown-linux-musl, tool: cargo-zigbuild }
          - { os: macos-latest, target: x86_64-apple-darwin, tool: cargo }
          - { os: macos-latest, target: aarch64-apple-darwin, tool: cargo }
          - { os: windows-latest, target: x86_64-pc-windows-msvc, tool: cargo }
          - { os: windows-11-arm, target: aarch64-pc-windows-msvc, tool: cargo }
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v5
      - uses: dtolnay/rust-toolchain@1.95.0
      - if: matrix.tool == 'cargo-zigbuild'
        run: pip3 install -r scripts/zigbuild.txt
      - uses: taiki-e/upload-rust-binary-action@v1.30.2
        with:
          bin: gkehook
          target: ${{ matrix.target }}
          build-tool: ${{ matrix.tool }}
          archive: $bin-$target
          include: LICENSE,README.md
          checksum: sha256
          locked: true
          token: ${{ github.token }}

  publish:
    needs: archives
    runs-on: ubuntu-latest
    steps:
      - run: gh release edit "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft=false
