description: The 5% critical values of the Dickey-Fuller statistic, and the test's power before and after adjusting for its size.
replications: 4000
n: [25, 50, 100, 250]
data: { generate: critical-values.R#generate, rho: [1, 0.9] }
methods: [{ estimate: critical-values.R#test_unit_root }]
null_condition: { rho: 1 }
measures: [statistic, power, size_adjusted_power]
claims:
  - { says: The critical value is far below Student's, measure: statistic, statistic: { quantile: 0.05 }, where: { rho: 1 }, value: { below: -3 } }
figures:
  - { measure: [power, size_adjusted_power], x: n, colour: rho }
  - { kind: qq, measure: statistic, where: { rho: 1, n: 250 } }
tables:
  - { name: critical-values, measure: statistic, statistic: { quantile: 0.05 }, where: { rho: 1 } }
  - { name: power, measure: [power, size_adjusted_power] }
