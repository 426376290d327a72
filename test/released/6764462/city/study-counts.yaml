name: study-counts
task: study
scenarios: [counts/bypass.yaml]
entrants:
  - { estimator: prior }
  - { estimator: least-squares }
