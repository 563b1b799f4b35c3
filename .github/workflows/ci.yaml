name: CI

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
    - uses: actions/checkout@v4
      with:
        fetch-depth: 0 # The last release is compiled against these libraries.
    - uses: mamba-org/setup-micromamba@v2
    - run: rustup default stable
    - name: Install kpt
      env:
        GH_TOKEN: ${{ github.token }}
      run: |
        gh release download v1.0.0-beta.56 --repo kptdev/kpt --pattern kpt_linux_amd64 --output "$RUNNER_TEMP/kpt"
        sudo install "$RUNNER_TEMP/kpt" /usr/local/bin/
    - run: .ci/standalone
