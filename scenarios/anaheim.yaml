# Four fifths of the peak hour's trips. At half there is hardly a queue, and a solver has nothing to decide.
# Here the freeways queue and spill back, and still clear.
# A tenth of them is simulated, on roads with a tenth of the capacity.
name: anaheim
description: Anaheim, 914 links and 8,376 trips (Transportation Networks; academic research only)
engine: eclipse-sumo
capacity_factor: 0.1
import:
  format: tntp
  network: pin:anaheim/Anaheim_net.tntp
  demand: pin:anaheim/Anaheim_trips.tntp
  nodes: pin:anaheim/anaheim_nodes.geojson
  scale: 0.08
  period: 3600
  time_unit: min
  length_unit: ft
