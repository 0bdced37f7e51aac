description: |
  Section 6 of Gordon and Olshen leaves the case of partitions that are not nested open. A nested tree must keep cuts that
  it chose on little data; a refitted one need not. Look for what nesting costs, and for what the quantile constraint and
  the forced axes buy: without the constraint, cuts can peel off slivers of a few points.
seed: 1
replications: 20
n: { from: 1000, to: 1e6, points: 7, scale: log }
data: { model: regression, d: 2, h: [smooth, discontinuous, one-axis], noise: { family: normal, sd: 0.5 } }
methods:
  - method: [nested-tree, refit-tree]
    k: 3*ceil(n^0.3)
    measures: &measures [lr_error, uncapped_diameter, forced_splits]
  - method: nested-tree
    k: 3*ceil(n^0.3)
    quantile_splits: [true, false]
    forced_axes: [true, false]
    measures: *measures
claims:
  - says: The paper's rule converges
    measure: lr_error
    where: { method: nested-tree, quantile_splits: true, forced_axes: true }
    slope: { below: 0 }
  - says: The refitted tree converges too
    measure: lr_error
    where: { method: refit-tree }
    slope: { below: 0 }
    conjecture: true
  - says: Refitting lowers the error
    measure: lr_error
    where: { n: 1e6, quantile_splits: true, forced_axes: true }
    contrast: { of: { method: refit-tree }, minus: { method: nested-tree }, below: 0 }
    conjecture: true
  - says: Forced axes make the boxes smaller
    measure: uncapped_diameter
    where: { n: 1e6, h: one-axis, method: nested-tree, quantile_splits: true }
    contrast: { of: { forced_axes: true }, minus: { forced_axes: false }, below: 0 }
    conjecture: true
figures:
  - { name: refit, measure: lr_error, where: { quantile_splits: true, forced_axes: true }, colour: method, panels: h }
  - { name: constraints-error, measure: lr_error, where: { method: nested-tree }, panels: h }
  - { name: constraints-diameter, measure: uncapped_diameter, where: { method: nested-tree }, panels: h }
