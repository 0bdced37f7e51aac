description: |
  Coram and Lalley leave out f0 = 1/2, and prove nothing there. Our own heuristic is that the log odds of the end zone
  grow like (1/2 − 2·tail) log n, so that a power-law prior is inconsistent below a tail of 1/4. That is a conjecture,
  and this study is evidence about it, not proof. Look for the tail at which the slope of the log odds crosses 0.
  The dyadic prior, with tails matched, has the same conjectured threshold. The law of M shows the two modes, one at no
  jumps and one near n², and which of them gains as n grows.
seed: 1
replications: 150
n: { from: 1000, to: 1e5, points: 5, scale: log }
data: { model: binary, f0: half }
methods:
  - method: uniform-mixture
    nu: &far { family: power-law, tail: [0.1, 0.15, 0.35, 0.4, 0.5] }
  - { method: dyadic, nu: *far, level: from-jumps }
  # The tails around the threshold set the width of its interval, so only they get more replications.
  - method: uniform-mixture
    nu: &near { family: power-law, tail: [0.2, 0.25, 0.3] }
    replications: &precise { least: 150, most: 1000, until: { end_zone_log_odds: 0.035 } }
  - { method: dyadic, nu: *near, level: from-jumps, replications: *precise }
measures: [end_zone_log_odds, end_zone_mass]
crossings:
  - { measure: end_zone_log_odds, over: nu.tail }
  - { measure: end_zone_log_odds, over: nu.tail, where: { n: [1e4, 31623, 1e5] } }
claims:
  - says: Inconsistent at tails of 0.15 and below
    measure: end_zone_log_odds
    where: { nu.tail: [0.1, 0.15] }
    slope: { above: 0 }
    conjecture: true
  - says: Consistent at tails of 0.4 and above
    measure: end_zone_log_odds
    where: { nu.tail: [0.4, 0.5] }
    slope: { below: 0 }
    conjecture: true
  - says: The log odds are flat at a tail of 1/4
    measure: end_zone_log_odds
    where: { nu.tail: 0.25 }
    slope: { above: -0.02, below: 0.02 }
    conjecture: true
figures:
  - { measure: end_zone_log_odds, x: n, colour: nu, panels: method, width: 260, height: 220 }
  - { measure: end_zone_mass, kind: heatmap, x: n, y: nu.tail, panels: method }
  - { kind: jumps, where: { method: uniform-mixture, nu.tail: [0.1, 0.25, 0.5], n: [1000, 1e4, 1e5] }, width: 220 }
