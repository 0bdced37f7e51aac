description: The false discovery rate, the familywise error rate and the power of three multiple-testing procedures.
replications: 500
data: { generate: false-discovery.py#generate, tests: [4, 16, 64], null_fraction: [0.25, 0.75], effect: 3 }
truth: generated # which hypotheses are null
score: false-discovery.py#score_rejections
methods:
  - estimate: [false-discovery.py#bonferroni, false-discovery.py#hochberg, false-discovery.py#benjamini_hochberg]
    index: { level: [0.05, 0.2] }
outputs:
  fdr: { bounds: [0, 1], label: False discovery rate }
  fwer: { bounds: [0, 1], label: Familywise error rate }
  tpr: { bounds: [0, 1], label: Average power }
measures: [fdr, fwer, tpr]
claims:
  - { says: Controlling the FDR gains power, measure: tpr, where: { tests: [16, 64] }, contrast: { of: { method: benjamini_hochberg }, minus: { method: hochberg }, above: 0 } }
figures: [{ measure: [fdr, fwer, tpr], x: tests, colour: method, panels: [level, null_fraction] }]
