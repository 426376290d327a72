name: bypass
task: counts
network: bypass.net.xml
zones: zones.taz.xml
prior: prior.csv
counts: counts.csv
training: [mon, tue]
heldout: [wed, thu]
od_end_time: 600
sensor_start_time: 0
sensor_end_time: 600
