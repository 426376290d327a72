name: grid
draws: 2
import:
  format: sumo
  network: grid.net.xml
  routes: [grid.rou.xml]
  additional: [grid.add.xml]
