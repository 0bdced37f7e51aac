description: |
  The proof of Theorem 3.6 splits the error into truncation (V), estimation (VI) and approximation (VII), with responses
  cut off at γ = n^(1/p). Here p = 2. Look for V vanishing when the noise has more moments than that, and for which of
  the other two dominates.
seed: 1
replications: 40
n: { from: 1000, to: 1e6, points: 7, scale: log }
data:
  model: regression
  d: 2
  h: smooth
  noise:
    - { family: normal }
    - { family: student-t, df: [2.5, 1.5] }
methods:
  - method: nested-tree
    k: ceil(n^0.55 / 2)
    r: 1
    gamma: n^(1/2)
    measures: [truncation_term, estimation_term, approximation_term, lr_error, truncated_lr_error]
claims:
  - { says: "Lemma 3.13: the approximation term falls", measure: approximation_term, slope: { below: 0 } }
  - says: "Lemma 3.19: the estimation term falls"
    measure: estimation_term
    where: { noise.df: 2.5 }
    slope: { below: 0 }
  - says: "Lemma 3.20: under normal noise nothing is truncated, as a rule"
    measure: truncation_term
    where: { noise: normal }
    statistic: median
    value: { below: 1e-12 }
figures:
  - name: terms
    measure: [truncation_term, estimation_term, approximation_term]
    colour: measure
    panels: noise
    y_scale: log
    height: 220
  - { name: truncated, measure: [lr_error, truncated_lr_error], colour: measure, panels: noise }
