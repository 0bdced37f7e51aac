description: Does the nested tree converge under light and heavy noise?
seed: 1
replications: 20
n: [1e3, 1e4, 1e5] # one tree grows through all of these
data:
  model: regression # X uniform on [0, 1]^d, Y = h(X) + noise
  d: 2
  h: sin(2*pi*x1) + x2^2
  noise:
    - { family: normal, sd: 1 }
    - { family: student-t, df: 3 }
methods:
  - method: nested-tree
    k: 3*ceil(n^0.4) # a box splits at 8k points; --dry-run says which theorems apply
    q: 0.7 # the largest share on one side of a cut
    r: [1, 2] # the powers of lr_error
claims: # a contradicted claim fails the run
  - { says: The error falls, measure: lr_error, slope: { below: 0 } }
