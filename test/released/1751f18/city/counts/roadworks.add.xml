<additional>
    <rerouter id="works" edges="west">
        <interval begin="200" end="400">
            <closingReroute id="bypass"/>
        </interval>
    </rerouter>
</additional>
