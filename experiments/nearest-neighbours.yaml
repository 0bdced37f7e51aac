description: |
  A TypeScript function beside a built-in method. Both see the same data, so their contrast is paired.
  For a smooth h in two dimensions, a number of neighbours of order n^(2/3) should converge, and beat the tree's flat boxes.
seed: 1
replications: 20
n: [500, 2000, 8000]
data: { model: regression, d: 2, h: smooth, noise: { family: normal, sd: 0.5 } }
methods:
  - { method: nested-tree, k: 3*ceil(log(n)) }
  - name: nearest-neighbours
    predict: nearest-neighbours.ts#predict # relative to this file; it is code, and runs with your rights
    neighbours: floor(n^(2/3) / 4) # its settings sweep and take formulas too
measures: [l1_error]
claims:
  - { says: Both errors fall, measure: l1_error, slope: { below: 0 } }
  - says: The smoother beats the tree
    measure: l1_error
    contrast: { of: { method: nearest-neighbours }, minus: { method: nested-tree }, below: 0 }
    conjecture: true
