name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  binaries:
    strategy:
      matrix:
        include:
        - {arch: amd64, runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu}
        - {arch: arm64, runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu}
    runs-on: ${{ matrix.runner }}
    steps:
    - uses: actions/checkout@v4
    - run: rustup default stable
    - run: scripts/build-static --target ${{ matrix.target }}
    - uses: actions/upload-artifact@v4
      with:
        name: ${{ matrix.arch }}
        path: dist/bin

  publish:
    needs: binaries
    runs-on: ubuntu-24.04
    permissions:
      contents: write
      packages: write
    env:
      GH_TOKEN: ${{ github.token }}
    steps:
    - uses: actions/checkout@v4
    - uses: actions/download-artifact@v4
      with:
        path: dist/arch
    - run: mkdir -p dist/release
    - uses: anchore/sbom-action@v0
      with:
        file: Cargo.lock
        format: spdx-json
        output-file: dist/release/krm-functions.spdx.json
        upload-release-assets: false
    - run: scripts/archive dist/arch
    - name: Push the images
      run: |
        podman login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$GH_TOKEN"
        scripts/build-images --bin dist/arch --arch amd64 arm64 --prefix "ghcr.io/${GITHUB_REPOSITORY,,}" \
          --tag "release-$GITHUB_REF_NAME" --catalog-tags --push
    - run: gh release create "$GITHUB_REF_NAME" --generate-notes dist/release/*
