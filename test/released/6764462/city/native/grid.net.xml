<?xml version="1.0" encoding="UTF-8"?>

<net version="1.20" junctionCornerDetail="5" limitTurnSpeed="5.50" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="http://sumo.dlr.de/xsd/net_file.xsd">

    <location netOffset="0.00,0.00" convBoundary="0.00,0.00,600.00,300.00" origBoundary="0.00,0.00,600.00,300.00" projParameter="!"/>

    <edge id=":A0_0" function="internal">
        <lane id=":A0_0_0" index="0" speed="6.08" length="7.74" shape="-1.60,3.20 -1.30,1.10 -0.40,-0.40 1.10,-1.30 3.20,-1.60"/>
    </edge>
    <edge id=":A0_1" function="internal">
        <lane id=":A0_1_0" index="0" speed="3.90" length="2.58" shape="3.20,1.60 2.50,1.70 2.00,2.00 1.70,2.50 1.60,3.20"/>
    </edge>
    <edge id=":A1_0" function="internal">
        <lane id=":A1_0_0" index="0" speed="6.08" length="7.74" shape="3.20,301.60 1.10,301.30 -0.40,300.40 -1.30,298.90 -1.60,296.80"/>
    </edge>
    <edge id=":A1_1" function="internal">
        <lane id=":A1_1_0" index="0" speed="3.90" length="2.58" shape="1.60,296.80 1.70,297.50 2.00,298.00 2.50,298.30 3.20,298.40"/>
    </edge>
    <edge id=":B0_0" function="internal">
        <lane id=":B0_0_0" index="0" speed="6.51" length="9.03" shape="298.40,7.20 298.05,4.75 297.00,3.00 295.25,1.95 292.80,1.60"/>
    </edge>
    <edge id=":B0_1" function="internal">
        <lane id=":B0_1_0" index="0" speed="8.00" length="14.19" shape="298.40,7.20 298.95,3.35 300.60,0.60 303.35,-1.05 307.20,-1.60"/>
    </edge>
    <edge id=":B0_2" function="internal">
        <lane id=":B0_2_0" index="0" speed="6.51" length="9.03" shape="307.20,1.60 304.75,1.95 303.00,3.00 301.95,4.75 301.60,7.20"/>
    </edge>
    <edge id=":B0_3" function="internal">
        <lane id=":B0_3_0" index="0" speed="13.89" length="14.40" shape="307.20,1.60 292.80,1.60"/>
    </edge>
    <edge id=":B0_4" function="internal">
        <lane id=":B0_4_0" index="0" speed="13.89" length="14.40" shape="292.80,-1.60 307.20,-1.60"/>
    </edge>
    <edge id=":B0_5" function="internal">
        <lane id=":B0_5_0" index="0" speed="8.00" length="4.07" shape="292.80,-1.60 296.65,-1.05 296.80,-0.96"/>
    </edge>
    <edge id=":B0_6" function="internal">
        <lane id=":B0_6_0" index="0" speed="8.00" length="10.13" shape="296.80,-0.96 299.40,0.60 301.05,3.35 301.60,7.20"/>
    </edge>
    <edge id=":B1_0" function="internal">
        <lane id=":B1_0_0" index="0" speed="13.89" length="14.40" shape="307.20,301.60 292.80,301.60"/>
    </edge>
    <edge id=":B1_1" function="internal">
        <lane id=":B1_1_0" index="0" speed="8.00" length="4.07" shape="307.20,301.60 303.35,301.05 303.20,300.96"/>
    </edge>
    <edge id=":B1_6" function="internal">
        <lane id=":B1_6_0" index="0" speed="8.00" length="10.13" shape="303.20,300.96 300.60,299.40 298.95,296.65 298.40,292.80"/>
    </edge>
    <edge id=":B1_2" function="internal">
        <lane id=":B1_2_0" index="0" speed="6.51" length="9.03" shape="301.60,292.80 301.95,295.25 303.00,297.00 304.75,298.05 307.20,298.40"/>
    </edge>
    <edge id=":B1_3" function="internal">
        <lane id=":B1_3_0" index="0" speed="8.00" length="14.19" shape="301.60,292.80 301.05,296.65 299.40,299.40 296.65,301.05 292.80,301.60"/>
    </edge>
    <edge id=":B1_4" function="internal">
        <lane id=":B1_4_0" index="0" speed="6.51" length="9.03" shape="292.80,298.40 295.25,298.05 297.00,297.00 298.05,295.25 298.40,292.80"/>
    </edge>
    <edge id=":B1_5" function="internal">
        <lane id=":B1_5_0" index="0" speed="13.89" length="14.40" shape="292.80,298.40 307.20,298.40"/>
    </edge>
    <edge id=":C0_0" function="internal">
        <lane id=":C0_0_0" index="0" speed="3.90" length="2.58" shape="598.40,3.20 598.30,2.50 598.00,2.00 597.50,1.70 596.80,1.60"/>
    </edge>
    <edge id=":C0_1" function="internal">
        <lane id=":C0_1_0" index="0" speed="6.08" length="7.74" shape="596.80,-1.60 598.90,-1.30 600.40,-0.40 601.30,1.10 601.60,3.20"/>
    </edge>
    <edge id=":C1_0" function="internal">
        <lane id=":C1_0_0" index="0" speed="6.08" length="7.74" shape="601.60,296.80 601.30,298.90 600.40,300.40 598.90,301.30 596.80,301.60"/>
    </edge>
    <edge id=":C1_1" function="internal">
        <lane id=":C1_1_0" index="0" speed="3.90" length="2.58" shape="596.80,298.40 597.50,298.30 598.00,298.00 598.30,297.50 598.40,296.80"/>
    </edge>

    <edge id="A0A1" from="A0" to="A1" priority="-1">
        <lane id="A0A1_0" index="0" speed="13.89" length="293.60" shape="1.60,3.20 1.60,296.80"/>
    </edge>
    <edge id="A0B0" from="A0" to="B0" priority="-1">
        <lane id="A0B0_0" index="0" speed="13.89" length="289.60" shape="3.20,-1.60 292.80,-1.60"/>
    </edge>
    <edge id="A1A0" from="A1" to="A0" priority="-1">
        <lane id="A1A0_0" index="0" speed="13.89" length="293.60" shape="-1.60,296.80 -1.60,3.20"/>
    </edge>
    <edge id="A1B1" from="A1" to="B1" priority="-1">
        <lane id="A1B1_0" index="0" speed="13.89" length="289.60" shape="3.20,298.40 292.80,298.40"/>
    </edge>
    <edge id="B0A0" from="B0" to="A0" priority="-1">
        <lane id="B0A0_0" index="0" speed="13.89" length="289.60" shape="292.80,1.60 3.20,1.60"/>
    </edge>
    <edge id="B0B1" from="B0" to="B1" priority="-1">
        <lane id="B0B1_0" index="0" speed="13.89" length="285.60" shape="301.60,7.20 301.60,292.80"/>
    </edge>
    <edge id="B0C0" from="B0" to="C0" priority="-1">
        <lane id="B0C0_0" index="0" speed="13.89" length="289.60" shape="307.20,-1.60 596.80,-1.60"/>
    </edge>
    <edge id="B1A1" from="B1" to="A1" priority="-1">
        <lane id="B1A1_0" index="0" speed="13.89" length="289.60" shape="292.80,301.60 3.20,301.60"/>
    </edge>
    <edge id="B1B0" from="B1" to="B0" priority="-1">
        <lane id="B1B0_0" index="0" speed="13.89" length="285.60" shape="298.40,292.80 298.40,7.20"/>
    </edge>
    <edge id="B1C1" from="B1" to="C1" priority="-1">
        <lane id="B1C1_0" index="0" speed="13.89" length="289.60" shape="307.20,298.40 596.80,298.40"/>
    </edge>
    <edge id="C0B0" from="C0" to="B0" priority="-1">
        <lane id="C0B0_0" index="0" speed="13.89" length="289.60" shape="596.80,1.60 307.20,1.60"/>
    </edge>
    <edge id="C0C1" from="C0" to="C1" priority="-1">
        <lane id="C0C1_0" index="0" speed="13.89" length="293.60" shape="601.60,3.20 601.60,296.80"/>
    </edge>
    <edge id="C1B1" from="C1" to="B1" priority="-1">
        <lane id="C1B1_0" index="0" speed="13.89" length="289.60" shape="596.80,301.60 307.20,301.60"/>
    </edge>
    <edge id="C1C0" from="C1" to="C0" priority="-1">
        <lane id="C1C0_0" index="0" speed="13.89" length="293.60" shape="598.40,296.80 598.40,3.20"/>
    </edge>

    <tlLogic id="B0" type="static" programID="0" offset="0">
        <phase duration="17" state="rrGGGg"/>
        <phase duration="3"  state="rrGyyy"/>
        <phase duration="17" state="GGGrrr"/>
        <phase duration="3"  state="yyGrrr"/>
    </tlLogic>
    <tlLogic id="B1" type="static" programID="0" offset="0">
        <phase duration="17" state="GgrrGG"/>
        <phase duration="3"  state="yyrrGy"/>
        <phase duration="17" state="rrGGGr"/>
        <phase duration="3"  state="rryyGr"/>
    </tlLogic>

    <junction id="A0" type="priority" x="0.00" y="0.00" incLanes="A1A0_0 B0A0_0" intLanes=":A0_0_0 :A0_1_0" shape="-3.20,3.20 3.20,3.20 3.20,-3.20 -0.36,-2.49 -1.60,-1.60 -2.49,-0.36 -3.02,1.24">
        <request index="0" response="00" foes="00" cont="0"/>
        <request index="1" response="00" foes="00" cont="0"/>
    </junction>
    <junction id="A1" type="priority" x="0.00" y="300.00" incLanes="B1A1_0 A0A1_0" intLanes=":A1_0_0 :A1_1_0" shape="3.20,303.20 3.20,296.80 -3.20,296.80 -2.49,300.36 -1.60,301.60 -0.36,302.49 1.24,303.02">
        <request index="0" response="00" foes="00" cont="0"/>
        <request index="1" response="00" foes="00" cont="0"/>
    </junction>
    <junction id="B0" type="traffic_light" x="300.00" y="0.00" incLanes="B1B0_0 C0B0_0 A0B0_0" intLanes=":B0_0_0 :B0_1_0 :B0_2_0 :B0_3_0 :B0_4_0 :B0_6_0" shape="296.80,7.20 303.20,7.20 303.64,4.98 304.20,4.20 304.98,3.64 305.98,3.31 307.20,3.20 307.20,-3.20 292.80,-3.20 292.80,3.20 295.02,3.64 295.80,4.20 296.36,4.98 296.69,5.98">
        <request index="0" response="001000" foes="001000" cont="0"/>
        <request index="1" response="111000" foes="111000" cont="0"/>
        <request index="2" response="000000" foes="100000" cont="0"/>
        <request index="3" response="000000" foes="100011" cont="0"/>
        <request index="4" response="000000" foes="000010" cont="0"/>
        <request index="5" response="001100" foes="001110" cont="1"/>
    </junction>
    <junction id="B1" type="traffic_light" x="300.00" y="300.00" incLanes="C1B1_0 B0B1_0 A1B1_0" intLanes=":B1_0_0 :B1_6_0 :B1_2_0 :B1_3_0 :B1_4_0 :B1_5_0" shape="307.20,303.20 307.20,296.80 304.98,296.36 304.20,295.80 303.64,295.02 303.31,294.02 303.20,292.80 296.80,292.80 296.36,295.02 295.80,295.80 295.02,296.36 294.02,296.69 292.80,296.80 292.80,303.20">
        <request index="0" response="000000" foes="001000" cont="0"/>
        <request index="1" response="110000" foes="111000" cont="1"/>
        <request index="2" response="100000" foes="100000" cont="0"/>
        <request index="3" response="100011" foes="100011" cont="0"/>
        <request index="4" response="000000" foes="000010" cont="0"/>
        <request index="5" response="000000" foes="001110" cont="0"/>
    </junction>
    <junction id="C0" type="priority" x="600.00" y="0.00" incLanes="C1C0_0 B0C0_0" intLanes=":C0_0_0 :C0_1_0" shape="596.80,3.20 603.20,3.20 602.49,-0.36 601.60,-1.60 600.36,-2.49 598.76,-3.02 596.80,-3.20">
        <request index="0" response="00" foes="00" cont="0"/>
        <request index="1" response="00" foes="00" cont="0"/>
    </junction>
    <junction id="C1" type="priority" x="600.00" y="300.00" incLanes="C0C1_0 B1C1_0" intLanes=":C1_0_0 :C1_1_0" shape="603.20,296.80 596.80,296.80 596.80,303.20 600.36,302.49 601.60,301.60 602.49,300.36 603.02,298.76">
        <request index="0" response="00" foes="00" cont="0"/>
        <request index="1" response="00" foes="00" cont="0"/>
    </junction>

    <junction id=":B0_6_0" type="internal" x="296.80" y="-0.96" incLanes=":B0_5_0 C0B0_0" intLanes=":B0_1_0 :B0_2_0 :B0_3_0"/>
    <junction id=":B1_6_0" type="internal" x="303.20" y="300.96" incLanes=":B1_1_0 A1B1_0" intLanes=":B1_3_0 :B1_4_0 :B1_5_0"/>

    <connection from="A0A1" to="A1B1" fromLane="0" toLane="0" via=":A1_1_0" dir="r" state="M"/>
    <connection from="A0B0" to="B0C0" fromLane="0" toLane="0" via=":B0_4_0" tl="B0" linkIndex="4" dir="s" state="O"/>
    <connection from="A0B0" to="B0B1" fromLane="0" toLane="0" via=":B0_5_0" tl="B0" linkIndex="5" dir="l" state="o"/>
    <connection from="A1A0" to="A0B0" fromLane="0" toLane="0" via=":A0_0_0" dir="l" state="M"/>
    <connection from="A1B1" to="B1B0" fromLane="0" toLane="0" via=":B1_4_0" tl="B1" linkIndex="4" dir="r" state="O"/>
    <connection from="A1B1" to="B1C1" fromLane="0" toLane="0" via=":B1_5_0" tl="B1" linkIndex="5" dir="s" state="O"/>
    <connection from="B0A0" to="A0A1" fromLane="0" toLane="0" via=":A0_1_0" dir="r" state="M"/>
    <connection from="B0B1" to="B1C1" fromLane="0" toLane="0" via=":B1_2_0" tl="B1" linkIndex="2" dir="r" state="o"/>
    <connection from="B0B1" to="B1A1" fromLane="0" toLane="0" via=":B1_3_0" tl="B1" linkIndex="3" dir="l" state="o"/>
    <connection from="B0C0" to="C0C1" fromLane="0" toLane="0" via=":C0_1_0" dir="l" state="M"/>
    <connection from="B1A1" to="A1A0" fromLane="0" toLane="0" via=":A1_0_0" dir="l" state="M"/>
    <connection from="B1B0" to="B0A0" fromLane="0" toLane="0" via=":B0_0_0" tl="B0" linkIndex="0" dir="r" state="o"/>
    <connection from="B1B0" to="B0C0" fromLane="0" toLane="0" via=":B0_1_0" tl="B0" linkIndex="1" dir="l" state="o"/>
    <connection from="B1C1" to="C1C0" fromLane="0" toLane="0" via=":C1_1_0" dir="r" state="M"/>
    <connection from="C0B0" to="B0B1" fromLane="0" toLane="0" via=":B0_2_0" tl="B0" linkIndex="2" dir="r" state="O"/>
    <connection from="C0B0" to="B0A0" fromLane="0" toLane="0" via=":B0_3_0" tl="B0" linkIndex="3" dir="s" state="O"/>
    <connection from="C0C1" to="C1B1" fromLane="0" toLane="0" via=":C1_0_0" dir="l" state="M"/>
    <connection from="C1B1" to="B1A1" fromLane="0" toLane="0" via=":B1_0_0" tl="B1" linkIndex="0" dir="s" state="O"/>
    <connection from="C1B1" to="B1B0" fromLane="0" toLane="0" via=":B1_1_0" tl="B1" linkIndex="1" dir="l" state="o"/>
    <connection from="C1C0" to="C0B0" fromLane="0" toLane="0" via=":C0_0_0" dir="r" state="M"/>

    <connection from=":A0_0" to="A0B0" fromLane="0" toLane="0" dir="l" state="M"/>
    <connection from=":A0_1" to="A0A1" fromLane="0" toLane="0" dir="r" state="M"/>
    <connection from=":A1_0" to="A1A0" fromLane="0" toLane="0" dir="l" state="M"/>
    <connection from=":A1_1" to="A1B1" fromLane="0" toLane="0" dir="r" state="M"/>
    <connection from=":B0_0" to="B0A0" fromLane="0" toLane="0" dir="r" state="M"/>
    <connection from=":B0_1" to="B0C0" fromLane="0" toLane="0" dir="l" state="M"/>
    <connection from=":B0_2" to="B0B1" fromLane="0" toLane="0" dir="r" state="M"/>
    <connection from=":B0_3" to="B0A0" fromLane="0" toLane="0" dir="s" state="M"/>
    <connection from=":B0_4" to="B0C0" fromLane="0" toLane="0" dir="s" state="M"/>
    <connection from=":B0_5" to="B0B1" fromLane="0" toLane="0" via=":B0_6_0" dir="l" state="m"/>
    <connection from=":B0_6" to="B0B1" fromLane="0" toLane="0" dir="l" state="M"/>
    <connection from=":B1_0" to="B1A1" fromLane="0" toLane="0" dir="s" state="M"/>
    <connection from=":B1_1" to="B1B0" fromLane="0" toLane="0" via=":B1_6_0" dir="l" state="m"/>
    <connection from=":B1_6" to="B1B0" fromLane="0" toLane="0" dir="l" state="M"/>
    <connection from=":B1_2" to="B1C1" fromLane="0" toLane="0" dir="r" state="M"/>
    <connection from=":B1_3" to="B1A1" fromLane="0" toLane="0" dir="l" state="M"/>
    <connection from=":B1_4" to="B1B0" fromLane="0" toLane="0" dir="r" state="M"/>
    <connection from=":B1_5" to="B1C1" fromLane="0" toLane="0" dir="s" state="M"/>
    <connection from=":C0_0" to="C0B0" fromLane="0" toLane="0" dir="r" state="M"/>
    <connection from=":C0_1" to="C0C1" fromLane="0" toLane="0" dir="l" state="M"/>
    <connection from=":C1_0" to="C1B1" fromLane="0" toLane="0" dir="l" state="M"/>
    <connection from=":C1_1" to="C1C0" fromLane="0" toLane="0" dir="r" state="M"/>

</net>
