description: |
  Section 1.4 of Coram and Lalley conjectures that the posterior is consistent in the sup norm too, for smooth f0.
  A step that holds few points can have any height, and such steps are cheapest at the two edges.
  Look at the whole interval beside the interior (trim = 0.05). The step function, where no draw can match the jump's
  place exactly, shows what failure looks like.
seed: 1
replications: 24
n: { from: 100, to: 1e5, points: 7, scale: log }
data: { model: binary, f0: [linear, sine, step] }
methods:
  - method: uniform-mixture
    nu: { family: power-law, tail: 0.5 }
    draws: 400
    epsilon: 0.2
    trim: [0, 0.05]
    measures: [sup_mass, sup_radius]
claims:
  - says: The sup distance falls in the interior
    measure: sup_radius
    where: { f0: [linear, sine], trim: 0.05 }
    slope: { below: 0 }
    conjecture: true
  - says: It falls on the whole interval
    measure: sup_radius
    where: { f0: [linear, sine], trim: 0 }
    slope: { below: 0 }
    conjecture: true
  - says: It stays near the jump's size for a step function
    measure: sup_radius
    where: { f0: step, n: 1e5 }
    value: { above: 0.4 }
figures:
  - { measure: sup_radius, panels: f0, y_scale: log }
  - { measure: sup_mass, panels: f0 }
