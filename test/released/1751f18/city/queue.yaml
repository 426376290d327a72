name: queue
family: matsim-diamond
profile: published
engine: matsim
seed: 42
seed_list: [42, 7, 123, 2024, 31337]
dt: 20
n_intervals: 90
departure_quantum: 1
backlog_bound: 60
separation_factor: 1.5
floor_seconds: 10
r3_tolerance_s: 15
replay_deadline_s: 600
walk_bound: 4
edges:
  - { id: home, tail: O0, head: O, fftt: 1, lanes: 4 }
  - { id: a1, tail: O, head: N1, fftt: 90, lanes: 3 }
  - { id: a2, tail: N1, head: D, fftt: 90, lanes: 1 }
  - { id: b1, tail: O, head: N2, fftt: 100, lanes: 2 }
  - { id: b2, tail: N2, head: D, fftt: 100, lanes: 2 }
  - { id: work, tail: D, head: D2, fftt: 10, lanes: 4 }
flows:
  - { origin: O0, dest: D2, count: 50, start: 0, every: 2 }
