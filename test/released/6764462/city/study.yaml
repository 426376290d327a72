name: study
task: study
scenarios: [town.yaml]
vary: { flows.0.count: [60, 100] }
iterations: 2
entrants:
  - { solver: msa }
  - { label: "Süd & <50%>", solver: all-or-nothing }
