name: grid-micro
draws: 2
model: micro
import:
  format: sumo
  network: grid.net.xml
  routes: [grid.rou.xml]
  additional: [grid.add.xml]
