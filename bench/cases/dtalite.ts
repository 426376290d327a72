// dtalite-simulation-ref, cold and again, against the Python reference.
import { againstReference } from "../reference.ts";
import type { Case } from "../support.ts";

const ROW = {
  scenario: "dtalite-simulation-ref",
  module: "dtalite_simulation",
  solver: "DTALiteSimulationAdapter",
};

export default (() => againstReference(ROW, { cold: 3 })) satisfies Case;
