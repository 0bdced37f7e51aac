description: |
  Proposition 11 of Coram and Lalley: with Poisson(αn) jumps, log Z / n tends to ψ(α). It stays below −H(f0) (54), tends
  to −log 2 as α grows (53), and for a varying f0 is the integral of the constant curves (52).
  Look for each curve leaving its −H line at small α and joining −log 2 at large α. The rates for a fixed number of jumps
  and for the urn are different functions, drawn beside it.
seed: 1
replications: 30
methods:
  - method: rate-function
    n: 1e5
    data: { model: binary, f0: [0.5, 0.8, 0.95, 1] }
    alpha: { from: 0.01, to: 100, points: 17, scale: log }
  - method: rate-function
    n: 2e4
    data: { model: binary, f0: [0.5, 0.8] }
    alpha: &alphas { from: 0.01, to: 100, points: 9, scale: log }
    splits: [poisson, fixed, urn]
  - method: rate-function
    n: 5e4
    replications: 70
    data: { model: binary, f0: [sine, steps] }
    alpha: *alphas
    measures: [psi, psi_integral]
  - method: rate-function
    n: [100, 1000, 1e4, 1e5, 1e6]
    data: { model: binary, f0: 0.7 }
    alpha: [0.01, 1]
    sample_size: [fixed, poisson]
    measures: [psi]
claims:
  - { says: Inequality (54), measure: psi_gap, where: { splits: poisson }, value: { below: 0 } }
  - says: "(53): within 0.004 of −log 2 at α = 100"
    measure: psi
    where: { alpha: 100 }
    value: { above: -log(2) - 0.004, below: -log(2) + 0.004 }
  - says: "The integral formula (52), within 0.005"
    measure: psi
    where: { f0: [sine, steps] }
    contrast: { of: { measure: psi }, minus: { measure: psi_integral }, above: -0.005, below: 0.005 }
  - says: "The urn's rate is the larger (section 5)"
    measure: psi
    where: { n: 2e4, alpha: [0.1, 1, 10] }
    contrast: { of: { splits: urn }, minus: { splits: poisson }, above: 0 }
figures:
  - { name: psi, measure: psi, x: alpha, where: { n: 1e5, f0: [0.5, 0.8, 0.95, 1] }, colour: f0, height: 300 }
  - name: splits
    measure: psi
    x: alpha
    where: { n: 2e4 }
    colour: splits
    panels: f0
    free_y: true
    width: 260
    height: 200
  - name: integral
    measure: [psi, psi_integral]
    x: alpha
    where: { n: 5e4 }
    colour: measure
    panels: f0
    width: 260
    height: 200
  - name: convergence
    measure: psi
    x: n
    where: { f0: 0.7 }
    colour: sample_size
    panels: alpha
    width: 260
    height: 200
