description: |
  The trees, each at its best k, against the rivals of rivals.yaml, each at its best setting, under light and heavy noise.
  Every method sees the same data. The best setting is chosen with the truth in hand, on other replications than those
  that measure it; cart alone must tune itself, by cross-validation. It needs Python with scikit-learn.
seed: 1
replications: 16
n: 3000
data:
  model: regression
  d: 2
  h: [smooth, discontinuous]
  noise: [{ family: normal, sd: 0.5 }, { family: student-t, df: 1.5, scale: 0.5 }]
methods:
  - method: [nested-tree, refit-tree, oblique-tree]
    k: [2, 4, 8, 16, 32, 64, 128, 256]
    best: { over: k, by: l1_error }
  - { predict: rivals.py#cart }
  - { predict: rivals.py#forest, min_leaf: [4, 16, 64, 256], best: { over: min_leaf, by: l1_error } }
  - { predict: rivals.py#neighbours, k: [16, 32, 64, 128, 256, 512], best: { over: k, by: l1_error } }
  - { predict: rivals.py#kernel, bandwidth: [0.02, 0.04, 0.07, 0.12], best: { over: bandwidth, by: l1_error } }
measures: [l1_error]
claims:
  - says: On a smooth function, the kernel smoother beats the nested tree
    measure: l1_error
    where: { h: smooth, noise: normal }
    contrast: { of: { method: kernel, bandwidth: best }, minus: { method: nested-tree, k: best }, below: 0 }
    conjecture: true
  - says: Across a slanted jump, oblique cuts beat the forest
    measure: l1_error
    where: { h: discontinuous, noise: normal }
    contrast: { of: { method: oblique-tree, k: best }, minus: { method: forest, min_leaf: best }, below: 0 }
    conjecture: true
  - says: Across that jump, cross-validated CART beats the nested tree
    measure: l1_error
    where: { h: discontinuous, noise: normal }
    contrast: { of: { method: cart }, minus: { method: nested-tree, k: best }, below: 0 }
    conjecture: true
figures:
  - { name: trees-by-k, measure: l1_error, where: { method: [nested-tree, refit-tree, oblique-tree] }, x: k, colour: method, panels: [noise, h] }
tables:
  - name: best
    measure: l1_error
    where: { k: [best, ""], min_leaf: [best, ""], bandwidth: [best, ""] }
    rows: method
    columns: [noise, h]
