# What `tabench gate` holds this repository to. docs/ci.md describes each key.
# With no `expected`, pins and results are compared with the published store's.

rebuild:
  - sumo-duaiterate-ref
  - dtalite-simulation-ref
  - bo4mob-1ramp

verify:
  - sumo-duaiterate-ref
  - dtalite-simulation-ref
  - bo4mob-1ramp

# We have only an MD5 for MATSim's release archive. `tabench pins strengthen matsim` adds a SHA-256.
weak_pins:
  - matsim

unpinned_toolchains: []
