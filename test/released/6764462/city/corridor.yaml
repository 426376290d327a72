name: corridor
family: dtalite-corridor
profile: published
engine: DTALite
seed: 42
dt: 6
n_intervals: 1800
departure_quantum: 6
backlog_bound: 60
separation_factor: 2
floor_seconds: 10
replay_deadline_s: 30
walk_bound: 2
edges:
  - { id: a1, tail: O, head: MA, fftt: 300, lanes: 1 }
  - { id: a2, tail: MA, head: D, fftt: 300, lanes: 1 }
  - { id: b1, tail: O, head: MB, fftt: 420, lanes: 2 }
  - { id: b2, tail: MB, head: D, fftt: 420, lanes: 2 }
flows:
  - { origin: O, dest: D, count: 400, start: 0, every: 6, together: 2 }
