description: |
  Gordon and Olshen let a box be any polyhedron with boundedly many faces, but give a rule only for cuts along the axes.
  oblique-tree, whose rule is ours, may also cut along least-squares gradients. Look for what that gains on a ridge, which
  is a function of one direction, and for what it costs where h follows the axes.
seed: 1
replications: 100
n: [1e3, 3e3, 1e4, 3e4, 1e5]
data:
  - { model: regression, d: 2, h: [smooth, one-axis, &ridge2 2*sin(pi*(x1 + x2))] }
  - { model: regression, d: 5, h: [smooth, one-axis, &ridge5 2*sin(pi*(x1 + x2 + x3 + x4 + x5)/2.5)] }
methods:
  - { method: nested-tree, measures: [lr_error, leaves] }
  - { method: oblique-tree, measures: [lr_error, leaves, oblique_splits, starved_mass] }
derived:
  five_times: { formula: 5 * lr_error, label: 5 × squared error }
  with_a_fifth: { formula: 1.2 * lr_error, label: 1.2 × squared error }
claims:
  - says: The oblique tree converges, although the paper does not prove that its boxes shrink
    measure: lr_error
    where: { method: oblique-tree }
    slope: { below: 0 }
    conjecture: true
  - says: On a ridge its squared error is under a fifth of the nested tree's
    measure: lr_error
    where: { n: 1e5, h: [*ridge2, *ridge5] }
    contrast: { of: { method: oblique-tree, measure: five_times }, minus: { method: nested-tree }, below: 0 }
    conjecture: true
  - says: Where h depends on one axis, it is at most a fifth worse
    measure: lr_error
    where: { n: 1e5, h: one-axis }
    contrast: { of: { method: oblique-tree }, minus: { method: nested-tree, measure: with_a_fifth }, below: 0 }
    conjecture: true
contrasts:
  - { measure: lr_error, where: { n: 1e5 }, of: { method: oblique-tree }, minus: { method: nested-tree } }
figures:
  - name: error
    measure: lr_error
    colour: method
    panels: [d, h]
    labels: &names { *ridge2 : ridge, *ridge5 : ridge }
  - { name: cuts, kind: fit, where: { d: 2, n: 1e5 }, columns: 3, labels: { *ridge2 : ridge } }
tables:
  - { name: error, measure: lr_error, where: { n: 1e5 }, rows: [d, h], columns: method, labels: *names }
