description: The bias and variance of a kernel density estimate along x, its MISE, and the best bandwidth at each n.
replications: 100
n: [25, 100, 400]
data: { generate: density.ts#generate, separation: 3 }
truth: generated # the density, as a function
methods:
  - { name: curve, estimate: density.ts#smooth, score: density.ts#scoreCurve, bandwidth: [0.2, 0.8], index: { x: { from: -3, to: 3, by: 0.25 } }, measures: [bias, empirical_se] }
  - name: error
    estimate: density.ts#smooth
    score: density.ts#scoreError
    bandwidth: { from: 0.2, to: 1.6, points: 10, scale: log }
    best: { over: bandwidth, by: ise }
    measures: [ise]
outputs: { ise: { label: Integrated squared error } }
figures:
  - { measure: bias, x: x, colour: bandwidth, panels: n }
  - { measure: empirical_se, x: x, colour: bandwidth, panels: n }
  - { measure: ise, x: bandwidth, colour: n }
  - { kind: chosen, measure: ise }
