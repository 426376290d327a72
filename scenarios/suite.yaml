name: suite
description: Every built-in solver for SUMO, on Sioux Falls, Anaheim, Chicago Sketch and Bologna
task: study
scenarios: [sioux-falls, anaheim, chicago-sketch, bologna]
iterations: 20
entrants:
  - { solver: swap }
  - { solver: msa }
  - { solver: gawron }
  - { solver: logit }
  - { solver: all-or-nothing }
