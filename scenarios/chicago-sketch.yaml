# Three tenths of the table's trips, leaving within one hour. All-or-nothing plans then leave a gap of a tenth and still
# clear. From two fifths they gridlock, and the control has no score.
# A fortieth of them is simulated, on roads with a fortieth of the capacity.
name: chicago-sketch
description: Chicago Sketch, 2,950 links and 8,531 trips (Transportation Networks; academic research only)
engine: eclipse-sumo
capacity_factor: 0.025
import:
  format: tntp
  network: pin:chicago-sketch/ChicagoSketch_net.tntp
  demand: pin:chicago-sketch/ChicagoSketch_trips.tntp
  nodes: pin:chicago-sketch/ChicagoSketch_node.tntp
  scale: 0.0075
  period: 3600
  time_unit: min
  length_unit: mi
