name: krm
description: Checks that every kpt package is rendered and passes its validators, with no container engine.
inputs:
  paths:
    description: The folders to search for packages, one on each line.
    default: .
  flags:
    description: Further flags for `krm render`, separated by spaces.
    default: --check
runs:
  using: composite
  steps:
  - name: Install krm, unless it is on the PATH
    shell: bash
    run: command -v krm || cargo install --locked --path "$GITHUB_ACTION_PATH/crates/krm"
  - name: Render
    shell: bash
    # The inputs are variables, so that the shell never reads them as code.
    env:
      PATHS: ${{ inputs.paths }}
      FLAGS: ${{ inputs.flags }}
    # The script keeps to POSIX, since macOS has Bash 3.2.
    run: |
      set -f
      # shellcheck disable=SC2086 # The flags are meant to be split.
      set -- $FLAGS --
      while IFS= read -r path; do
        [ -z "$path" ] || set -- "$@" "$path"
      done <<END
      $PATHS
      END
      krm render --recursive --format github "$@"
