description: |
  Gordon and Olshen's Theorems 3.6 and 4.1: the nested tree's error goes to 0, because its boxes shrink and fill.
  Look for the error and the diameter falling, with no starved box. h reads only the first and last axes, so at d = 5
  the boxes shrink very slowly although the error falls.
  This k meets (3.10) under normal noise, but grows too slowly for (4.5), which is only sufficient.
seed: 1
replications: 20
n: { from: 1000, to: 1e7, points: 9, scale: log }
data: { model: regression, d: [1, 2, 5], h: smooth }
methods:
  - method: nested-tree
    k: 3*ceil(n^0.4)
    r: 2
    measures: [lr_error, point_error, diameter, uncapped_diameter, starved_mass, forced_splits]
claims:
  - { says: The squared error falls, measure: lr_error, slope: { below: 0 } }
  - { says: "Theorem 3.6: the error at a fixed point falls", measure: point_error, slope: { below: 0 } }
  - { says: "(3.8): the boxes shrink", measure: uncapped_diameter, slope: { below: 0 } }
  - { says: "(3.11): no box starves, as a rule", measure: starved_mass, statistic: median, value: { below: 0.001 } }
figures:
  - { measure: lr_error, colour: d }
  - { measure: [diameter, uncapped_diameter], colour: d, panels: measure, width: 260, height: 200 }
  - { measure: point_error, kind: paths, panels: d, y_scale: log }
  - { kind: fit, where: { d: 2, n: [1e4, 1e6] }, width: 260, height: 260 }
