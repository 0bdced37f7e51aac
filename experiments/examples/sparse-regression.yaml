description: The lasso and the relaxed lasso along a path of 50 penalties, each from one fit.
replications: 40
n: 80
data: { setup: sparse-regression.py#make_design, generate: sparse-regression.py#generate, p: 20, sparsity: 5, rho: [0, 0.7], snr: [0.5, 3] }
truth: sparse-regression.py#get_coefficients # only score_path sees it
score: sparse-regression.py#score_path
methods:
  - estimate: [sparse-regression.py#fit_lasso, sparse-regression.py#fit_relaxed]
    index: { penalty: { from: 0.02, to: 10, points: 50, scale: log } }
    best: { over: penalty, by: risk }
outputs:
  risk: { label: Relative risk }
  fdr: { bounds: [0, 1], label: False discovery rate }
  tpr: { bounds: [0, 1], label: True positive rate }
measures: [risk, fdr, tpr]
figures:
  - { measure: risk, x: penalty, colour: method, panels: [rho, snr] }
  - { name: selection, measure: tpr, x: { measure: fdr }, along: penalty, where: { method: fit_lasso }, colour: snr, panels: rho }
tables: [{ measure: [risk, fdr, tpr], where: { penalty: best }, rows: [rho, snr], columns: method }]
