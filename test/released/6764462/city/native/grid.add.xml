<additional>
    <vType id="car" maxSpeed="30"/>
    <vType id="lorry" vClass="truck" length="12" maxSpeed="11"/>
    <vType id="bus" vClass="bus"/>
    <busStop id="market" lane="B0C0_0" startPos="100" endPos="130"/>
    <variableSpeedSign id="works" lanes="B1C1_0">
        <step time="60" speed="7"/>
        <step time="200" speed="13.89"/>
    </variableSpeedSign>
</additional>
