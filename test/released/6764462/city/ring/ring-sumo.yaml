name: ring-sumo
draws: 2
dt: 15
import:
  format: matsim
  network: network.xml
  plans: plans.xml
