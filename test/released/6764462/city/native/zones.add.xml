<additional>
    <taz id="west" edges="A0A1 A0B0"/>
    <taz id="east" edges="C0C1 C1C0"/>
    <rerouter id="works" edges="A1B1">
        <interval begin="0" end="86400"><closingReroute id="B1B0" disallow="all"/></interval>
    </rerouter>
</additional>
