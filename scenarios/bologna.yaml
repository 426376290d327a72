# Half of the morning peak, with the city's signal programs, and with its buses as background traffic. All-or-nothing
# plans then queue for half an hour and still clear. From three fifths they gridlock, and the control has no score.
# It is mesoscopic, so that a run takes about a second.
name: bologna
description: Bologna's Andrea Costa district, with signals and 4,311 trips (DLR; EPL-2.0)
engine: eclipse-sumo
junction_control: true
import:
  format: sumo
  network: pin:bologna/acosta_buslanes.net.xml
  routes:
    - pin:bologna/acosta.rou.xml
    - pin:bologna/acosta_busses.rou.xml
  additional:
    - pin:bologna/acosta_vtypes.add.xml
    - pin:bologna/acosta_bus_stops.add.xml
    - pin:bologna/acosta_tls.add.xml
  scale: 0.5
