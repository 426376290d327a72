name: grid-matrix
draws: 2
import:
  format: sumo
  network: grid.net.xml
  demand: [peak.od]
  additional: [zones.add.xml]
