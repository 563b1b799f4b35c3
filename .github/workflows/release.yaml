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
        - {folder: amd64, runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu}
        - {folder: arm64, runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu}
        - {folder: darwin-amd64, runner: macos-15-intel, target: x86_64-apple-darwin}
        - {folder: darwin-arm64, runner: macos-15, target: aarch64-apple-darwin}
        - {folder: windows-amd64, runner: windows-2025, target: x86_64-pc-windows-msvc}
    runs-on: ${{ matrix.runner }}
    defaults:
      run:
        shell: bash
    env:
      FOLDER: ${{ matrix.folder }}
    steps:
    - uses: actions/checkout@v4
    - uses: actions/setup-python@v5
      with:
        python-version: "3.12"
    - run: python -m pip install pyyaml
    - run: rustup update stable --no-self-update && rustup default stable
    - run: python scripts/build-static --target ${{ matrix.target }} --out "dist/arch/$FOLDER"
    - run: scripts/try-binaries "dist/arch/$FOLDER"
    - uses: actions/upload-artifact@v4
      with:
        name: binaries-${{ matrix.folder }}
        path: dist/arch

    # The image of render-helm-chart holds a helm for its own architecture.
    - if: runner.os == 'Linux'
      uses: azure/setup-helm@v4
      with:
        version: v4.2.0
    - if: runner.os == 'Linux'
      run: install -D "$(command -v helm)" "dist/programs/$FOLDER/helm"
    - if: runner.os == 'Linux'
      uses: actions/upload-artifact@v4
      with:
        name: programs-${{ matrix.folder }}
        path: dist/programs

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
        pattern: binaries-*
        merge-multiple: true
        path: dist/arch
    - uses: actions/download-artifact@v4
      with:
        pattern: programs-*
        merge-multiple: true
        path: dist/programs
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
        scripts/build-images --bin dist/arch --programs dist/programs --arch amd64 arm64 \
          --prefix "ghcr.io/${GITHUB_REPOSITORY,,}" --tag "release-$GITHUB_REF_NAME" --catalog-tags --push
    - run: gh release create "$GITHUB_REF_NAME" --generate-notes dist/release/*
