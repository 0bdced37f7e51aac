description: |
  Condition (3.10) asks k(n) to outgrow n^(1/p) log n when the noise has p moments. It is only sufficient.
  This study breaks it, down to k = 3 log n. Look for what goes wrong first: the largest error over boxes grows where the
  error at a fixed point still falls. With 3 log n even that barely moves, since each box holds too few points.
seed: 1
replications: 40
n: { from: 1000, to: 1e6, points: 7, scale: log }
data:
  model: regression
  h: one-axis
  noise:
    - { family: normal }
    - { family: student-t, df: [3, 1.5] }
    - { family: pareto, shape: 1.5 }
methods:
  - method: nested-tree
    k: [3*log(n), 3*n^0.2, 3*n^0.4, n^0.7/4]
    measures: [point_error, point_error_sup, l1_error, max_box_error]
claims:
  - says: "Theorem 3.6 applies at k = n^0.7/4, and the error falls"
    measure: point_error_sup
    where: { k: n^0.7/4 }
    slope: { below: 0 }
    statistic: median
  - says: "Without (3.10) the L¹ error still falls at k = 3n^0.4"
    measure: l1_error
    where: { k: 3*n^0.4, noise.df: 1.5 }
    slope: { below: 0 }
    conjecture: true
  - says: "Without (3.10) the largest error over boxes grows"
    measure: max_box_error
    where: { k: [3*log(n), 3*n^0.2, 3*n^0.4], noise.df: 1.5 }
    slope: { above: 0 }
    conjecture: true
figures:
  - { measure: point_error_sup, colour: k, panels: noise }
  - { measure: l1_error, colour: k, panels: noise }
  - { measure: max_box_error, colour: k, panels: noise }
  - { measure: point_error, kind: paths, where: { noise.df: 1.5 }, panels: k, y_scale: log }
