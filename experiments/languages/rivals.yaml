description: The nested tree against four usual rivals, on the same data. It needs Python with scikit-learn.
replications: 20
n: [250, 1000, 4000]
data: { model: regression, d: 2, h: smooth, noise: { family: normal, sd: 0.5 } }
methods:
  - { method: nested-tree, k: n^0.4 / 3 }
  - { predict: rivals.py#cart }
  - { predict: rivals.py#forest, min_leaf: ceil(n^0.4) } # settings may be formulas in n, and a list sweeps
  - { predict: rivals.py#neighbours, k: ceil(n^(2/3) / 4) }
  - { predict: rivals.py#kernel, bandwidth: n^(-1/6) / 7 }
measures: [lr_error]
claims: # a contradicted claim fails the run
  - { says: Every error falls, measure: lr_error, slope: { below: 0 } }
  - says: The kernel smoother beats the tree's flat boxes on a smooth function
    measure: lr_error
    contrast: { of: { method: kernel }, minus: { method: nested-tree }, below: 0 }
    conjecture: true
figures:
  - { measure: lr_error, colour: [method, k, min_leaf, bandwidth] }
