# Both hooks use the `krm` on the PATH. They run on every commit and on every package, since any file
# can be a step's input, and since pre-commit would not tell them of a deleted one.
- id: krm-render
  name: Render kpt packages
  # pre-commit notices an edit but not a new file, so the hook itself fails after any change. That
  # takes a shell, and an alias runs in the one that git has on every system, Windows included.
  entry: >-
    git -c 'alias.krm-render-hook=!hook() {
      krm render --recursive --quiet --check "$@";
      code=$?;
      [ "$code" = 3 ] || return "$code";
      krm render --recursive --quiet "$@" && echo "Add the rendered files with git add, and commit again.";
      return 1;
    }; hook' krm-render-hook
  language: system
  always_run: true
  pass_filenames: false
- id: krm-check
  name: Check that kpt packages are rendered
  entry: krm render --recursive --quiet --check
  language: system
  always_run: true
  pass_filenames: false
