expected: rebuild-expected.json
rebuild:
  - { scenario: city/town.yaml, plans: city/town-plans.csv }
  - { scenario: city/native/grid-micro.yaml, solver: all-or-nothing }
  - { scenario: city/native/grid-matrix.yaml, solver: all-or-nothing }
  - { scenario: city/ring/ring-sumo.yaml, solver: all-or-nothing }
verify:
  - bundles/study.tar
weak_pins: [matsim]
