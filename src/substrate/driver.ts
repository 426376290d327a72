import { junctionTimes, speedChangeLoss, type Crossing, type Motion, type Stretch } from "./motion.ts";
import {
  END,
  NO_SIGNAL,
  toMilliseconds,
  type ClassTurns,
  type Green,
  type Roads,
  type Vehicles,
} from "./roads.ts";

/** Drives one vehicle at a time over empty roads. In every method, a later start never gives an earlier end. */
export class Driver {
  readonly roads: Roads;
  private turns: ClassTurns;
  private speedFactor = 1;
  private topSpeed = Infinity;
  private motion: Motion | undefined;
  /** `toLine` and `pastLine` are a cache. A turn's entries are valid while its `timedFor` equals this counter. */
  private vehicle = 1;
  private readonly timedFor: Int32Array;
  /** By turn: the time to the stop line, or NaN if it depends on when the edge is entered; and the time beyond. */
  private readonly toLine: Float64Array;
  private readonly pastLine: Float64Array;
  /** By signal, the green phase that was last looked up. A search looks up the same one many times in a row. */
  private readonly lastGreen: Int32Array;

  constructor(roads: Roads) {
    this.roads = roads;
    this.turns = roads.classes[0];
    this.timedFor = new Int32Array(roads.turns.items.length);
    this.toLine = new Float64Array(this.timedFor.length);
    this.pastLine = new Float64Array(this.timedFor.length);
    this.lastGreen = roads.signals.start.slice();
  }

  setVehicle(vehicleClass: number, speedFactor: number, topSpeed: number, motion?: Motion): void {
    this.vehicle++;
    this.motion = motion;
    this.turns = this.roads.classes[vehicleClass];
    this.speedFactor = speedFactor;
    this.topSpeed = topSpeed;
  }

  setAgent(vehicles: Vehicles, agent: number): void {
    this.setVehicle(
      vehicles.class[agent],
      vehicles.speedFactor[agent],
      vehicles.topSpeed[agent],
      vehicles.motion?.[agent],
    );
  }

  /** -1 if `next` does not follow `edge`. */
  turnOf(edge: number, next: number): number {
    const { start, items } = this.roads.turns;
    for (let turn = start[edge]; turn < start[edge + 1]; turn++) if (items[turn] === next) return turn;
    return -1;
  }

  hasSignal(turn: number): boolean {
    return this.turns.signal[turn] !== NO_SIGNAL;
  }

  lanesDiffer(turn: number): boolean {
    return this.turns.lanesDiffer?.[turn] ?? false;
  }

  crossingOf(turn: number): Crossing | undefined {
    return this.turns.crossings?.[turn];
  }

  /** The time lost in accelerating on the first edge. The vehicle is priced as entering that much later. */
  startLoss(edge: number): number {
    if (!this.motion) return 0;
    const { length, speed } = this.stretch(edge, this.roads.turns.start[edge]);
    return toMilliseconds(speedChangeLoss(this.motion.departSpeed, speed, this.motion.accel, length));
  }

  /** The time lost in accelerating from a standstill at the stop line. */
  standstillLoss(edge: number, turn: number): number {
    return this.motion ? toMilliseconds(this.stretch(edge, turn).speed / (2 * this.motion.accel)) : 0;
  }

  /** The time from the stop line until the vehicle counts as entering the next edge at full speed. */
  beyondLine(edge: number, turn: number): number {
    if (this.timedFor[turn] !== this.vehicle) this.timeTurn(edge, turn);
    return this.pastLine[turn];
  }

  /** When the vehicle reaches the end of an edge that it enters at `enter`, if nothing holds it up. */
  atStopLine(edge: number, turn: number, enter: number): number {
    if (this.timedFor[turn] !== this.vehicle) this.timeTurn(edge, turn);
    const running = this.toLine[turn];
    return Number.isNaN(running) ? this.driveToLine(edge, turn, enter) : enter + running;
  }

  /** A lower bound on the time to the stop line, for any drive between the times `from` and `until`. */
  leastRunningTime(edge: number, turn: number, from: number, until: number): number {
    const { approachLimit, lastLimit, penalty } = this.turns;
    const length = this.lengthOf(edge, turn);
    const approach = this.leastOnSegment(approachLimit[turn], length, from, until);
    const last = this.leastOnSegment(lastLimit[turn], length, from, until);
    return (
      (this.roads.segments[edge] - 1) * approach + last + penalty[turn] + this.junctionTime(edge, turn, 0)
    );
  }

  /** Whether a limit of the turn changes after `from` and by `until`. */
  limitChanges(turn: number, from: number, until: number): boolean {
    return [this.turns.approachLimit[turn], this.turns.lastLimit[turn]].some(
      (limit) => this.periodAt(limit, from) !== this.periodAt(limit, until),
    );
  }

  /** When the vehicle crosses the stop line, if it gets there at `arrive` and then needs `delay` of green. */
  cross(turn: number, arrive: number, delay: number): number {
    const signal = this.turns.signal[turn];
    if (signal === NO_SIGNAL) return arrive + delay;
    const { opens, closes } = this.roads.signals;
    let green = this.greenAt(signal, arrive);
    let time = Math.max(arrive, opens[green]) + delay;
    for (; time > closes[green]; green++) time += opens[green + 1] - closes[green];
    return time;
  }

  /** The latest `arrive` for which `cross` is at most `by`. */
  latestAtStopLine(turn: number, by: number, delay: number): number {
    const signal = this.turns.signal[turn];
    if (signal === NO_SIGNAL) return by - delay;
    const { start, opens, closes } = this.roads.signals;
    let green = this.greenAt(signal, by);
    if (by < opens[green] && --green < start[signal]) return -Infinity;
    let time = Math.min(by, closes[green]) - delay;
    for (; time < opens[green]; green--) {
      if (green === start[signal]) return -Infinity;
      time -= opens[green] - closes[green - 1];
    }
    return time;
  }

  /** The total green time that the turn has had by `time`. Without a signal, all time is green. */
  greenClock(turn: number, time: number): number {
    const signal = this.turns.signal[turn];
    if (signal === NO_SIGNAL) return time;
    const { opens, greenBefore } = this.roads.signals;
    const green = this.greenAt(signal, time);
    return greenBefore[green] + Math.max(0, time - opens[green]);
  }

  /** The green that is nearest to a time. */
  greenNear(turn: number, time: number): Green {
    const signal = this.turns.signal[turn];
    if (signal === NO_SIGNAL) return [0, Infinity];
    const { start, opens, closes } = this.roads.signals;
    let green = this.greenAt(signal, time);
    if (green > start[signal] && time - closes[green - 1] < opens[green] - time) green--;
    return [opens[green], closes[green]];
  }

  private timeTurn(edge: number, turn: number): void {
    const { start } = this.roads.limits;
    const approach = this.turns.approachLimit[turn];
    const last = this.turns.lastLimit[turn];
    const isSteady = start[approach + 1] - start[approach] === 1 && start[last + 1] - start[last] === 1;
    this.toLine[turn] = isSteady ? this.driveToLine(edge, turn, 0) : NaN;
    this.pastLine[turn] = this.junctionTime(edge, turn, 1);
    this.timedFor[turn] = this.vehicle;
  }

  private driveToLine(edge: number, turn: number, enter: number): number {
    const { approachLimit, lastLimit, penalty } = this.turns;
    const length = this.lengthOf(edge, turn);
    const atLast = this.drive(approachLimit[turn], length, this.roads.segments[edge] - 1, enter);
    return this.drive(lastLimit[turn], length, 1, atLast) + penalty[turn] + this.junctionTime(edge, turn, 0);
  }

  /** The metres that the vehicle drives of each of the edge's segments. */
  private lengthOf(edge: number, turn: number): number {
    const { motion, roads } = this;
    const length = roads.segmentLength[edge];
    if (!motion) return length;
    const ends = edge === motion.lastEdge && roads.turns.items[turn] === END;
    return Math.max(
      0,
      length - (edge === motion.firstEdge ? motion.skipFirst : 0) - (ends ? motion.skipLast : 0),
    );
  }

  /** The time before the stop line (0) or beyond it (1). */
  private junctionTime(edge: number, turn: number, side: 0 | 1): number {
    const crossing = this.crossingOf(turn);
    if (!crossing || !this.motion) return 0;
    const { start, items } = this.roads.turns;
    const [from, to] = [this.stretch(edge, turn), this.stretch(items[turn], start[items[turn]])];
    const inside = this.keptSpeed(crossing.speed * this.speedFactor);
    return toMilliseconds(junctionTimes(this.motion, crossing, inside, from, to)[side]);
  }

  /** Uses the lowest limit of the day. If losses changed with the limit, a later entry could leave earlier. */
  private stretch(edge: number, turn: number): Stretch {
    const { start } = this.roads.limits;
    const limit = this.turns.lastLimit[turn];
    let speed = Infinity;
    for (let period = start[limit]; period < start[limit + 1]; period++)
      speed = Math.min(speed, this.speedIn(period));
    return { length: this.lengthOf(edge, turn), speed };
  }

  /** The green phase at `time`, or the next one if the light is red. */
  private greenAt(signal: number, time: number): number {
    const { start, closes } = this.roads.signals;
    const last = this.lastGreen[signal];
    if (closes[last] >= time && (last === start[signal] || closes[last - 1] < time)) return last;
    return (this.lastGreen[signal] = firstAtLeast(closes, start[signal], start[signal + 1], time));
  }

  private periodAt(limit: number, time: number): number {
    const { start, from } = this.roads.limits;
    return firstAtLeast(from, start[limit] + 1, start[limit + 1], time + 1) - 1;
  }

  private speedIn(period: number): number {
    const { speed, cap } = this.roads.limits;
    return this.keptSpeed(Math.min(cap[period], speed[period] * this.speedFactor));
  }

  private keptSpeed(limit: number): number {
    const wanted = Math.min(this.topSpeed, limit);
    const kept = this.motion ? Math.max(wanted / 2, wanted - this.motion.dawdle) : wanted;
    return Math.max(this.roads.minSpeed, kept);
  }

  /** The engine rounds the time of each segment. A new limit applies at once, even in mid-segment. */
  private drive(limit: number, length: number, segments: number, enter: number): number {
    const { start, from } = this.roads.limits;
    const last = start[limit + 1] - 1;
    if (last === start[limit]) return enter + segments * toMilliseconds(length / this.speedIn(last));
    let time = enter;
    let period = this.periodAt(limit, time);
    for (let segment = 0; segment < segments; segment++) {
      for (let left = length; ; time = from[++period]) {
        const speed = this.speedIn(period);
        const end = time + toMilliseconds(left / speed);
        if (period === last || end <= from[period + 1]) {
          time = end;
          break;
        }
        left = Math.max(0, left - (speed * (from[period + 1] - time)) / 1000);
      }
    }
    return time;
  }

  private leastOnSegment(limit: number, length: number, from: number, until: number): number {
    const first = this.periodAt(limit, from);
    const last = this.periodAt(limit, until);
    let fastest = this.speedIn(first);
    for (let period = first + 1; period <= last; period++) fastest = Math.max(fastest, this.speedIn(period));
    // A segment that is driven at two speeds may round the other way.
    return Math.max(0, toMilliseconds(length / fastest) - Number(last > first));
  }
}

/** The first index from `low` up to `high` whose value is at least `value`, or else `high`. The values rise. */
function firstAtLeast(values: Float64Array, low: number, high: number, value: number): number {
  while (low < high) {
    const middle = (low + high) >> 1;
    if (values[middle] >= value) high = middle;
    else low = middle + 1;
  }
  return low;
}
