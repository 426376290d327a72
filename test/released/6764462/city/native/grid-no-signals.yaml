name: grid-no-signals
draws: 2
junction_control: false
import:
  format: sumo
  network: grid.net.xml
  routes: [grid.rou.xml]
  additional: [grid.add.xml]
