description: How well do three intervals cover the mean of a lognormal law? It gives paper.tex its second section.
seed: 1
replications: 500
n: [20, 50, 200]
data: { generate: means.ts#generate, sigma: [0.25, 0.5, 0.75] }
truth: 1
methods:
  - { name: Student, estimate: means.ts#student }
  - { name: lognormal, estimate: means.ts#lognormal }
  - { name: geometric, estimate: means.ts#geometric }
measures: [bias, empirical_se, coverage]

figures:
  - { name: zip, kind: zip, where: { n: 50, sigma: 0.5 }, page_width: 174mm, height: 130, note: false }
  - name: lollipop
    kind: lollipop
    measure: [bias, coverage]
    where: { n: 20, sigma: [0.25, 0.5] }
    page_width: 84mm
    note: false
  - { name: loops, kind: nested-loop, measure: coverage, loops: [sigma, n], page_width: 84mm, note: false }
tables:
  - name: performance
    measure: [bias, empirical_se, coverage]
    where: { n: 50, sigma: [0.25, 0.75] }
    rows: sigma
    columns: method
    style: compact
    digits: 3
    page_width: 84mm
    font_size: 8
numbers:
  studentCoverage: { measure: coverage, where: { n: 20, sigma: 0.75, method: Student } }
  geometricBias: { measure: bias, where: { n: 200, sigma: 0.75, method: geometric }, style: compact }
