# A tabench scenario. Its files are read at each build, by paths relative to this file.
name: grid-bounded
walk_count_bound: 1
walk_bound: 6
junction_control: true
engine: eclipse-sumo            # eclipse-sumo or matsim
seed: 42                        # The engine's random seed
import:
  format: sumo
  network: grid.net.xml         # the .net.xml
  routes: [grid.rou.xml]        # files of trips, flows or routed vehicles
  additional: [grid.add.xml]    # files of vehicle types, signal programs, stops and zones
# Other keys, such as dt and n_intervals, have defaults: see docs/scenarios.md.
