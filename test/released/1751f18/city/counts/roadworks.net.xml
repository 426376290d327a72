<?xml version="1.0" encoding="UTF-8"?>

<net version="1.20" junctionCornerDetail="5" limitTurnSpeed="5.50" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="http://sumo.dlr.de/xsd/net_file.xsd">

    <location netOffset="0.00,200.00" convBoundary="0.00,0.00,3000.00,200.00" origBoundary="0.00,-200.00,3000.00,0.00" projParameter="!"/>

    <edge id="busway" from="T2" to="T1" priority="-1">
        <lane id="busway_0" index="0" allow="public_transport" speed="11.00" length="213.93" shape="1602.40,1.60 1395.10,1.60"/>
    </edge>
    <edge id="bypass" from="A" to="B" priority="-1">
        <lane id="bypass_0" index="0" speed="30.00" length="993.32" shape="1007.90,198.40 1992.10,198.40"/>
    </edge>
    <edge id="closed" from="E" to="T2" priority="-1">
        <lane id="closed_0" index="0" speed="0.00" length="1407.42" shape="2999.62,201.56 1610.56,3.12"/>
    </edge>
    <edge id="east" from="B" to="E" priority="-1">
        <lane id="east_0" index="0" speed="30.00" length="1009.13" acceleration="1" shape="1995.86,195.20 3000.00,195.20"/>
        <lane id="east_1" index="1" speed="30.00" length="1009.13" shape="1995.86,198.40 2999.77,198.40"/>
    </edge>
    <edge id="entry" from="T2" to="B" priority="-1">
        <lane id="entry_0" index="0" speed="20.00" length="433.46" shape="1610.46,3.44 1992.30,194.36"/>
    </edge>
    <edge id="exit" from="A" to="T1" priority="-1">
        <lane id="exit_0" index="0" speed="20.00" length="433.99" shape="1007.70,194.36 1391.54,2.44"/>
    </edge>
    <edge id="high" from="T1" to="T2" priority="-1">
        <lane id="high_0" index="0" speed="10.00" length="213.93" shape="1395.10,-1.60 1602.40,-1.60"/>
    </edge>
    <edge id="west" from="W" to="A" priority="-1">
        <lane id="west_0" index="0" speed="30.00" length="1009.11" shape="0.00,195.20 1004.14,195.20"/>
        <lane id="west_1" index="1" speed="30.00" length="1009.11" shape="0.00,198.40 1004.14,198.40"/>
    </edge>

    <junction id="A" type="priority" x="1000.00" y="200.00" incLanes="west_0 west_1" intLanes="" shape="1007.90,200.00 1007.90,196.80 1007.29,196.69 1007.28,196.55 1007.46,196.35 1007.84,196.10 1008.42,195.79 1006.99,192.93 1005.99,193.39 1005.62,193.51 1005.24,193.57 1004.77,193.60 1004.14,193.60 1004.14,200.00">
        <request index="0" response="00" foes="00"/>
        <request index="1" response="00" foes="00"/>
    </junction>
    <junction id="B" type="priority" x="2000.00" y="200.00" incLanes="entry_0 bypass_0" intLanes="" shape="1995.86,200.00 1995.86,193.60 1994.76,193.57 1994.38,193.51 1994.01,193.39 1993.58,193.21 1993.01,192.93 1991.58,195.79 1992.54,196.35 1992.72,196.55 1992.71,196.69 1992.50,196.77 1992.10,196.80 1992.10,200.00">
        <request index="0" response="00" foes="00"/>
        <request index="1" response="00" foes="00"/>
    </junction>
    <junction id="E" type="priority" x="3000.00" y="200.00" incLanes="east_0 east_1" intLanes="" shape="3000.00,200.00 2999.55,203.17 3000.00,193.60">
        <request index="0" response="0" foes="0"/>
    </junction>
    <junction id="T1" type="priority" x="1400.00" y="0.00" incLanes="busway_0 exit_0" intLanes="" shape="1395.10,3.20 1395.10,-3.20 1393.26,-2.41 1392.84,-1.60 1392.46,-0.68 1391.87,0.23 1390.83,1.01 1392.26,3.87 1393.25,3.41 1393.62,3.29 1394.00,3.23 1394.47,3.20">
        <request index="0" response="0" foes="0"/>
    </junction>
    <junction id="T2" type="right_before_left" x="1600.00" y="0.00" incLanes="closed_0 high_0" intLanes="" shape="1609.98,4.99 1611.04,1.58 1609.05,0.98 1607.73,0.03 1606.74,-1.07 1605.75,-2.12 1604.42,-2.89 1602.40,-3.20 1602.40,3.20 1605.32,3.28 1606.34,3.44 1607.33,3.75 1608.48,4.25">
        <request index="0" response="000" foes="100"/>
        <request index="1" response="000" foes="100"/>
        <request index="2" response="011" foes="011"/>
    </junction>
    <junction id="W" type="dead_end" x="0.00" y="200.00" incLanes="" intLanes="" shape="0.00,200.00 0.00,193.60"/>

    <connection from="bypass" to="east" fromLane="0" toLane="1" dir="s" state="M"/>
    <connection from="closed" to="entry" fromLane="0" toLane="0" keepClear="0" dir="r" state="M"/>
    <connection from="closed" to="busway" fromLane="0" toLane="0" keepClear="0" dir="s" state="M"/>
    <connection from="east" to="closed" fromLane="1" toLane="0" dir="r" state="M"/>
    <connection from="entry" to="east" fromLane="0" toLane="0" dir="s" state="M"/>
    <connection from="exit" to="high" fromLane="0" toLane="0" dir="s" state="M"/>
    <connection from="high" to="entry" fromLane="0" toLane="0" dir="s" state="="/>
    <connection from="west" to="exit" fromLane="0" toLane="0" dir="R" state="M"/>
    <connection from="west" to="bypass" fromLane="1" toLane="0" dir="s" state="M"/>

</net>
