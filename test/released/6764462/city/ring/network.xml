<network>
<nodes>
<node id="1" x="0" y="0"/>
<node id="2" x="1000" y="0"/>
<node id="3" x="2000" y="0"/>
<node id="4" x="100" y="1000"/>
</nodes>
<links>
<link id="a" from="1" to="2" length="1000" freespeed="10" capacity="1800" permlanes="1"/>
<link id="b" from="2" to="3" length="1000" freespeed="10" capacity="600" permlanes="1"/>
<link id="c" from="2" to="3" length="1500" freespeed="10" capacity="1800" permlanes="1"/>
<link id="d" from="3" to="4" length="1000" freespeed="10" capacity="1800" permlanes="1"/>
<link id="e" from="4" to="1" length="1000" freespeed="10" capacity="1800" permlanes="1"/>
</links>
</network>
