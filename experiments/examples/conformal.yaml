description: Two conformal prediction intervals around one base model, scored on a hidden test set by quartile of x.
replications: 200
n: 200
confidence: 0.9
data: { generate: conformal.py#generate, heteroscedasticity: [0, 2] }
truth: generated # the test set
score: conformal.py#score_intervals
methods:
  - preprocess: conformal.py#fit_base_model
    estimate: [conformal.py#constant, conformal.py#scaled]
    index: { quartile: [1, 2, 3, 4] }
outputs:
  covered: { bounds: [0, 1], target: 0.9, label: Coverage }
  length: { label: Length of the interval }
measures: [covered, length]
averages: [{ measure: covered, over: quartile }]
claims:
  - { says: A constant width undercovers where the noise is largest, measure: covered, where: { method: constant, heteroscedasticity: 2, quartile: 4 }, value: { below: 0.85 } }
figures: [{ measure: covered, x: quartile, colour: method }, { measure: length, x: quartile, colour: method }]
