expected: expected.json
weak_pins: [matsim]
unpinned_toolchains: [matsim, jdk]
