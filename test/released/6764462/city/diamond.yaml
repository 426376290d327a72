name: diamond
family: sumo-duaiterate-diamond
profile: published
engine: eclipse-sumo
seed: 42
dt: 120
n_intervals: 12
departure_quantum: 2
backlog_bound: 600
separation_factor: 1.5
floor_seconds: 15
r3_tolerance_s: 15
replay_deadline_s: 240
walk_bound: 4
edges:
  - { id: a1, tail: O, head: N1, fftt: 70, lanes: 2 }
  - { id: a2, tail: N1, head: D, fftt: 70, lanes: 1 }
  - { id: b1, tail: O, head: N2, fftt: 75, lanes: 2 }
  - { id: b2, tail: N2, head: D, fftt: 75, lanes: 2 }
flows:
  - { origin: O, dest: D, count: 200, start: 0, every: 2 }
