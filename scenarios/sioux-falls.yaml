# Half of the table's trips, leaving within one hour, on the table's own capacities. On their free-flow routes they
# would take over four times as long as at equilibrium, so the choice of route decides the congestion.
# A tenth of them is simulated, on roads with a tenth of the capacity, so that a build takes under a minute.
name: sioux-falls
description: Sioux Falls, 76 links and 18,030 trips (Transportation Networks; academic research only)
engine: eclipse-sumo
capacity_factor: 0.1
import:
  format: tntp
  network: pin:sioux-falls/SiouxFalls_net.tntp
  demand: pin:sioux-falls/SiouxFalls_trips.tntp
  nodes: pin:sioux-falls/SiouxFalls_node.tntp
  scale: 0.05
  period: 3600
  time_unit: 36
