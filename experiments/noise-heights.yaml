description: |
  Coram and Lalley say that one half is the exception because it is the prior mean. Beta(3, 1) heights move that mean
  to 3/4. We conjecture that the exception moves with it; this study is evidence, not proof.
  Look for the end zone keeping its mass only where f0 equals the prior mean.
seed: 1
replications: 40
n: { from: 100, to: 1e4, points: 5, scale: log }
data: { model: binary, f0: [0.5, 0.75] }
methods:
  - method: uniform-mixture
    nu: { family: power-law, tail: 0.1 }
    heights: { a: [1, 3], b: 1 }
    draws: 200
    measures: [end_zone_mass, l1_mass]
claims:
  - says: Uniform heights fail at 1/2
    measure: end_zone_mass
    where: { f0: 0.5, heights.a: 1, n: 1e4 }
    value: { above: 0.5 }
    conjecture: true
  - says: "Beta(3, 1) heights fail at 3/4"
    measure: end_zone_mass
    where: { f0: 0.75, heights.a: 3, n: 1e4 }
    value: { above: 0.5 }
    conjecture: true
  - says: "Beta(3, 1) heights succeed at 1/2"
    measure: end_zone_mass
    where: { f0: 0.5, heights.a: 3, n: 1e4 }
    statistic: median
    value: { below: 0.01 }
    conjecture: true
  - says: "Theorem 1: uniform heights succeed at 3/4"
    measure: end_zone_mass
    where: { f0: 0.75, heights.a: 1, n: 1e4 }
    statistic: median
    value: { below: 0.01 }
figures:
  - { measure: [end_zone_mass, l1_mass], x: n, colour: heights, panels: [measure, f0] }
