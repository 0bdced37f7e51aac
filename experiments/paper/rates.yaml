description: |
  How fast does the nested tree learn a function with a cusp, and what does growing it once, instead of refitting it at
  each n, cost? paper.tex is set from this study's figures, tables and numbers alone.
seed: 1
replications: 60
n: [500, 2000, 8000, 32000]
params: { s: [0.5, 1] }
data: { model: regression, d: 1, h: 2*abs(x - 1/2)^s, noise: { family: normal, sd: 0.5 } }
methods:
  - { method: [nested-tree, refit-tree], measures: [l1_error, leaves] }

.labels: &labels
  nested-tree: Nested
  refit-tree: Refitted
.error: &error { text: L¹ error, tex: '$\|\hat h-h\|_1$' }

figures:
  - name: rate
    measure: l1_error
    page_width: 174mm
    height: 150
    x_title: { text: Sample size n, tex: Sample size $n$ }
    y_title: *error
    labels: *labels
    lines:
      - { label: { text: n^(−s/(2s+1)), tex: '$n^{-s/(2s+1)}$' }, formula: n^(-s/(2*s + 1)) }
    legend: right
    note: false
  - name: fit
    kind: fit
    where: { s: 0.5, n: 8000, method: nested-tree }
    page_width: 84mm
    height: 150
    y_limits: [-1, 2.5]
    note: false
  - name: boxes
    measure: leaves
    where: { s: 1 }
    page_width: 84mm
    height: 130
    labels: *labels
    legend: inside
    slopes: true
tables:
  - name: errors
    measure: [l1_error, leaves]
    where: { s: 0.5 }
    rows: n
    columns: [measure, method]
    labels: { nested-tree: Nested, refit-tree: Refitted, l1_error: *error }
    slopes: true
    style: compact
    font_size: 8
    page_width: 84mm
numbers:
  errorLarge: { measure: l1_error, where: { s: 0.5, n: 32000, method: nested-tree } }
  slopeCusp: { measure: l1_error, where: { s: 0.5, method: nested-tree }, slope: true, style: interval }
  slopeCorner: { measure: l1_error, where: { s: 1, method: nested-tree }, slope: true, style: interval }
  nestingCost:
    measure: l1_error
    where: { s: 0.5, n: 32000 }
    contrast: { of: { method: nested-tree }, minus: { method: refit-tree } }
