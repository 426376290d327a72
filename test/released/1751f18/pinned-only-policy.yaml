expected: expected.json
weak_pins: [matsim]
