description: |
  The three zones of Coram and Lalley's section 3, seen in log Z_m / n. With too few jumps it stays below −H(f0)
  (Corollary 5), in the middle zone it approaches −H(f0) (Corollary 4), and once m grows like n it falls away again
  (Proposition 6). Look for a plateau that starts at m = 4 for the step function, and rises and widens with n.
seed: 1
replications: 24
n: [1000, 1e4, 3e4]
data: { model: binary, f0: [steps, sine] }
methods:
  - method: uniform-mixture
    nu: { family: fixed, m: [0, 1, 2, 3, 4, 6, 10, 20, 50, 100, 300, 1000, 3000, 1e4, 3e4, 1e5, 1e6] }
    measures: [evidence_rate, relative_log_evidence]
claims:
  - says: "Corollary 5: three jumps lose over 0.005 n on the step function"
    measure: relative_log_evidence
    where: { f0: steps, nu.m: [0, 1, 2, 3], n: 3e4 }
    value: { below: -150 }
  - says: "Corollary 5: four jumps lose under 0.002 n"
    measure: relative_log_evidence
    where: { f0: steps, nu.m: 4, n: 3e4 }
    value: { above: -60 }
  - says: "Corollary 4: the middle zone loses under 0.005 n"
    measure: relative_log_evidence
    where: { nu.m: [20, 50], n: 3e4 }
    value: { above: -150 }
  - says: "Proposition 6: from m = n/10 the loss is over 0.02 n"
    measure: relative_log_evidence
    where: { nu.m: [3000, 1e4, 3e4, 1e5, 1e6], n: 3e4 }
    value: { below: -600 }
figures:
  - { measure: evidence_rate, x: nu.m, colour: n, panels: f0, width: 280, height: 220 }
