description: Student's interval against Welch's, when the groups differ in size and in spread.
replications: 4000
n: [20, 80]
data: { generate: welch.py#generate, sd_ratio: [1/3, 1, 3], difference: 0.8 } # a list sweeps
truth: difference
methods:
  - { estimate: welch.py#student }
  - { estimate: welch.py#welch }
measures: [coverage, width, power]
claims: # a contradicted claim fails the run
  - says: Student's interval falls short when the small group is the noisy one
    measure: coverage
    where: { method: student, sd_ratio: 3 }
    value: { below: 0.85 }
  - { says: Welch's stays near 95%, measure: coverage, where: { method: welch }, value: { above: 0.92, below: 0.975 } }
figures:
  - { measure: coverage, x: sd_ratio, colour: method, panels: n, x_scale: log }
