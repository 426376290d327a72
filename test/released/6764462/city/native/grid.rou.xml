<routes>
    <flow id="cars" type="car" from="A0A1" to="C1C0" begin="0" end="160" number="30"/>
    <flow id="across" type="car" fromJunction="A0" toJunction="C1" begin="0" end="160" number="20"/>
    <flow id="lorries" type="lorry" from="C1B1" to="A0A1" begin="0" end="160" number="8"/>
    <vehicle id="bus1" type="bus" depart="10" line="1">
        <route edges="A0B0 B0C0 C0C1"/>
        <stop busStop="market" duration="20"/>
    </vehicle>
    <trip id="errand" type="car" depart="30" from="A1B1" to="C0C1" via="B1B0"/>
</routes>
