# A tabench scenario. Its files are read at each build, by paths relative to this file.
name: grid
engine: eclipse-sumo            # eclipse-sumo or matsim
seed: 42                        # The engine's random seed
junction_control: false         # SUMO networks: true simulates signals and right of way
import:
  format: sumo
  network: grid.net.xml         # the .net.xml
  routes: [grid.rou.xml]        # files of trips, flows or routed vehicles
  additional: [grid.add.xml]    # files of vehicle types, signal programs, stops and zones
# Other keys, such as dt and n_intervals, have defaults: see docs/scenarios.md.
