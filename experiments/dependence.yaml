description: |
  Both papers assume independent labels. Here P(Y = 1 | X) is still f0(X), but the labels threshold a Gaussian AR(1) series
  with correlation rho. The series runs in order of position, so that neighbours in x agree, or in order of arrival.
  Look for the rho at which each estimator's error stops falling.
seed: 1
replications: 24
n: { from: 300, to: 3e4, points: 5, scale: log }
data:
  - { model: binary, f0: sine, response: dependence.ts#drawLabels, order: position, rho: [0, 0.2, 0.4, 0.6, 0.8] }
  - { model: binary, f0: sine, response: dependence.ts#drawLabels, order: arrival, rho: 0.8 }
methods:
  - { method: uniform-mixture, nu: &tail { family: power-law, tail: 1 } }
  - { method: dyadic, nu: *tail, level: from-jumps }
  - { method: nested-tree, k: ceil(n^0.6 / 3) }
measures: [l1_error]
claims:
  - says: With independent labels, every error falls
    measure: l1_error
    where: { rho: 0 }
    slope: { below: 0 }
  - says: Every error falls under dependence in order of arrival, which the random x disperse
    measure: l1_error
    where: { order: arrival }
    slope: { below: -0.2 }
    conjecture: true
  - says: The tree's error falls at every rho, because its boxes average ever more labels
    measure: l1_error
    where: { method: nested-tree, order: position }
    slope: { below: -0.2 }
    conjecture: true
  - says: The posteriors survive weak dependence between neighbours
    measure: l1_error
    where: { method: [uniform-mixture, dyadic], order: position, rho: [0.2, 0.4] }
    slope: { below: -0.2 }
    conjecture: true
  - says: Under strong dependence between neighbours, the posteriors' errors stall
    measure: l1_error
    where: { method: [uniform-mixture, dyadic], order: position, rho: 0.8 }
    slope: { above: -0.1 }
    conjecture: true
  - says: The tree then beats the uniform mixture
    measure: l1_error
    where: { order: position, rho: 0.8, n: 3e4 }
    contrast: { of: { method: nested-tree }, minus: { method: uniform-mixture }, below: 0 }
    conjecture: true
figures:
  - { measure: l1_error, where: { order: position }, panels: method, colour: rho }
  - { measure: l1_error, where: { rho: 0.8 }, panels: order }
  - { kind: fit, where: { order: position, rho: 0.8, n: 300 } }
