expected: expected.json
rebuild:
  - { scenario: city/diamond.yaml, iterations: 4 }
  - { scenario: city/diamond.yaml, name: diamond-own-routes, plans: city/diamond-plans.csv }
verify:
  - bundles/standard-solved.tar
  - bundles/counts-pinned.tar
weak_pins: [matsim]
