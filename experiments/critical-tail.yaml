description: |
  At f0 = 1/2, the noise study's conjectured threshold is a tail of m^(−1/4). This study multiplies that tail by
  (1 + log(m + 1) / 8)^c, and puts at least half of the prior mass on no jumps. Our heuristic is that the end zone starts
  near n²/36 jumps, so that its log odds grow like c · log(8 + log(n²/36)). Over these n, that is a slope of 0.10c against
  log n. The prior would then be inconsistent for c > 0 and consistent for c < 0, but only at the rate of a power of log n.
  That is a conjecture, and this study is evidence about it, not proof.
seed: 1
replications: 120
n: [300, 3000, 3e4]
params: { c: [-2, -1, 0, 1, 2] }
data: { model: binary, f0: half }
methods:
  - method: uniform-mixture
    nu: &critical { family: formula, survival: (m == 0) + (m + 1)^(-1/4) * (1 + log(m + 1) / 8)^c }
  # The dyadic posterior is far cheaper, so it gets more replications.
  - { method: dyadic, nu: *critical, level: from-jumps, replications: 800 }
measures: [end_zone_log_odds, end_zone_mass]
crossings:
  - { measure: end_zone_log_odds, over: c }
claims:
  - says: The end zone gains under a positive power of log m
    measure: end_zone_log_odds
    where: { c: [1, 2] }
    slope: { above: 0 }
    conjecture: true
  - says: The end zone loses under a negative power of log m
    measure: end_zone_log_odds
    where: { c: [-2, -1] }
    slope: { below: 0 }
    conjecture: true
  - says: The log odds are flat without a power of log m
    measure: end_zone_log_odds
    where: { c: 0 }
    slope: { above: -0.04, below: 0.04 }
    conjecture: true
  - says: The slope at c = 2 is within 0.08 of the heuristic's 0.2
    measure: end_zone_log_odds
    where: { c: 2 }
    slope: { above: 0.12, below: 0.28 }
    conjecture: true
  - says: The slope at c = −2 is within 0.08 of the heuristic's −0.2
    measure: end_zone_log_odds
    where: { c: -2 }
    slope: { above: -0.28, below: -0.12 }
    conjecture: true
  - says: No prior is near its limit at n = 3e4
    measure: end_zone_mass
    where: { n: 3e4 }
    value: { above: 0.02, below: 0.98 }
    conjecture: true
figures:
  - { measure: end_zone_log_odds, x: n, colour: c, panels: method, width: 260, height: 220 }
  - { measure: end_zone_mass, x: n, colour: c, panels: method, width: 260, height: 220 }
