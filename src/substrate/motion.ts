// The time that a vehicle loses by braking and accelerating, in the microscopic model. Rates are constant, and
// units are metres and seconds.

/** How one vehicle changes speed, and where its trip starts and ends. */
export interface Motion {
  /** The mean rate, net of dawdling. */
  accel: number;
  decel: number;
  /** How far its mean speed stays under the one that it wants. */
  dawdle: number;
  departSpeed: number;
  /** Its first and last edge, or -1 where it may choose, and the metres of each that it does not drive. */
  firstEdge: number;
  skipFirst: number;
  lastEdge: number;
  skipLast: number;
}

/** The way through the junction at the end of a turn. */
export interface Crossing {
  length: number;
  /** The limit inside, which a driver multiplies by its speed factor. */
  speed: number;
  /** The distance from the line at which a driver can see that it need not stop: 0 at a stop sign, infinite with priority. */
  sight: number;
}

/** What it costs to change between `low` and `high` on a road of this length, against driving it all at `high`. */
export function speedChangeLoss(low: number, high: number, rate: number, length: number): number {
  if (low >= high) return 0;
  const reached = Math.min(high, Math.sqrt(low * low + 2 * rate * length));
  return ((reached - low) / rate) * (1 - (low + reached) / (2 * high));
}

/** The speed at the stop line of a driver who would keep to `inside` in the junction. */
export function speedAtLine({ sight }: Crossing, decel: number, before: number, inside: number): number {
  return Math.min(before, inside, Math.sqrt(2 * decel * sight));
}

/** A stretch of road, and the speed that a driver keeps on it. */
export interface Stretch {
  length: number;
  speed: number;
}

/** The seconds that a junction adds to two roads driven at full speed: before its stop line, and beyond it. */
export function junctionTimes(
  { accel, decel }: Motion,
  crossing: Crossing,
  wanted: number,
  from: Stretch,
  to: Stretch,
): [before: number, beyond: number] {
  const { length } = crossing;
  // A driver has slowed to the next road's speed by the time that it gets there.
  const slowing = (to.speed + Math.sqrt(to.speed * to.speed + 2 * decel * length)) / 2;
  const inside = Math.min(wanted, slowing, Math.max(from.speed, to.speed));
  const atLine = speedAtLine(crossing, decel, from.speed, inside);
  const leaving = Math.min(inside, Math.sqrt(atLine * atLine + 2 * accel * length));
  const through = length / inside + speedChangeLoss(atLine, inside, accel, length);
  return [
    speedChangeLoss(atLine, from.speed, decel, from.length),
    through + speedChangeLoss(leaving, to.speed, accel, to.length),
  ];
}
