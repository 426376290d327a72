name: grid-bounded
draws: 2
walk_count_bound: 1
walk_bound: 6
import:
  format: sumo
  network: grid.net.xml
  routes: [grid.rou.xml]
  additional: [grid.add.xml]
