name: dtalite-shared-bottleneck
description: Every route shares one bottleneck, so the negative control refuses it
family: dtalite-shared-bottleneck
profile: published
engine: DTALite
seed: 42
dt: 6
n_intervals: 3600
departure_quantum: 6
backlog_bound: 60
separation_factor: 5
floor_seconds: 30
replay_deadline_s: 30
walk_bound: 3
edges:
  - { id: sh, tail: O, head: J, fftt: 300, lanes: 1 }
  - { id: p1, tail: J, head: P, fftt: 150, lanes: 2 }
  - { id: p2, tail: P, head: D, fftt: 150, lanes: 2 }
  - { id: q1, tail: J, head: Q, fftt: 156, lanes: 2 }
  - { id: q2, tail: Q, head: D, fftt: 156, lanes: 2 }
flows:
  - { origin: O, dest: D, count: 1000, start: 0, every: 6, together: 2 }
