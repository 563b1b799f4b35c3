# Both hooks use the `krm` on the PATH. A changed file stands for the top package that holds it.
- id: krm-render
  name: Render kpt packages
  entry: krm render --quiet
  language: system
  files: (^|/)(Kptfile|\.krmignore)$|\.(ya?ml|json)$
  # krm uses every core by itself, and two runs must not be given files of one package.
  require_serial: true
- id: krm-check
  name: Check that kpt packages are rendered
  entry: krm render --quiet --check
  language: system
  files: (^|/)(Kptfile|\.krmignore)$|\.(ya?ml|json)$
  require_serial: true
