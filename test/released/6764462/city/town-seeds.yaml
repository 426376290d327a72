name: town-seeds
seed_list: [42, 7, 123, 2024, 31337]
dt: 15
origin_wait_convention: agent_symmetric
edges:
  - { id: a1, tail: O, head: N1, fftt: 70, lanes: 2 }
  - { id: a2, tail: N1, head: D, fftt: 70.4, lanes: 1 }
  - { id: b1, tail: O, head: N2, fftt: 75, lanes: 2, speed: 20 }
  - { id: Süd & <b2>, tail: N2, head: D, fftt: 75, lanes: 2 }
  - { id: cross, tail: N1, head: N2, fftt: 4, lanes: 1 }
  - { id: back, tail: N2, head: N1, fftt: 0.005, lanes: 1 }
  - { id: in, tail: O, head: Z, fftt: 5, lanes: 1 }
  - { id: out, tail: Z, head: D, fftt: 5, lanes: 1 }
turns: [[a1, a2], [a1, cross], [cross, Süd & <b2>], [b1, Süd & <b2>], [back, a2], [in, out]]
centroids: [Z]
agents:
  - { id: Zoë, origin: O, dest: Z, depart: 0.5 }
  - { id: "007", origin: Z, dest: D, depart: 20 }
  - { id: late, origin: N2, dest: D, depart: 400 }
flows:
  - { origin: O, dest: D, count: 60, start: 0, every: 1 }
