name: ring-matsim
engine: matsim
dt: 15
import:
  format: matsim
  network: network.xml
  plans: plans.xml
