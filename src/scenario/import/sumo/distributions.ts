// Routes and vehicle types that are drawn from distributions.
import { getOrInsert } from "../../../base/maps.ts";
import { quoted } from "../../../base/text.ts";
import {
  amount,
  childrenNamed,
  list,
  refuse,
  required,
  text,
  type Element,
} from "../../../engines/sumo/files/elements.ts";

/** Hands out choices in proportion to their weights, with no random numbers: the one furthest behind is next. */
export class Shares<T> {
  readonly #owed: number[];
  readonly #owedIn = new Map<unknown, number[]>();
  readonly #total: number;

  constructor(
    source: Element,
    readonly choices: readonly T[],
    private readonly weights: readonly number[],
  ) {
    this.#owed = choices.map(() => 0);
    this.#total = weights.reduce((sum, weight) => sum + weight, 0);
    if (!(this.#total > 0))
      refuse(source, "has nothing to choose from. Give it a member with a weight above 0.");
  }

  /**
   * A `routeDistribution` or `vTypeDistribution`. A member that is itself a distribution shares its weight
   * out among its own. A type that is listed by id brings its own probability, and a route does not.
   */
  static of(
    distribution: Element,
    kind: "route" | "vType",
    lookUp: (id: string) => Shares<Element>,
  ): Shares<Element> {
    const stated = list(distribution, "probabilities").map((written) =>
      amount({ ...distribution, attributes: { probabilities: written } }, "probabilities"),
    );
    const listed = list(distribution, `${kind}s`).map((id, i) => {
      const shares = lookUp(id);
      const [first] = shares.choices;
      const own = kind === "vType" && text(first, "id") === id ? amount(first, "probability") : undefined;
      return { shares, weight: stated[i] ?? own ?? 1 };
    });
    const children = childrenNamed(distribution, kind).map((child) => {
      const id = kind === "route" ? text(child, "refId") : (text(child, "id") ?? required(child, "refId"));
      return { shares: id ? lookUp(id) : Shares.only(child), weight: amount(child, "probability") ?? 1 };
    });
    const members = [...listed, ...children];
    return new Shares(
      distribution,
      members.flatMap(({ shares }) => shares.choices),
      members.flatMap(({ shares, weight }) => shares.weights.map((own) => (weight * own) / shares.#total)),
    );
  }

  static only(element: Element): Shares<Element> {
    return new Shares(element, [element], [1]);
  }

  /**
   * The proportions also hold within each `group`. Without that, two distributions that are dealt side by side
   * would keep step, and give every truck the same route.
   */
  next(group?: unknown): T {
    const owed = this.#owed;
    const inGroup =
      group === undefined ? undefined : getOrInsert(this.#owedIn, group, () => owed.map(() => 0));
    const ledgers = inGroup ? [owed, inGroup] : [owed];
    for (const ledger of ledgers) for (let i = 0; i < owed.length; i++) ledger[i] += this.weights[i];
    const behind = (i: number): number => owed[i] + (inGroup?.[i] ?? 0);
    let chosen = 0;
    for (let i = 1; i < owed.length; i++) if (behind(i) > behind(chosen)) chosen = i;
    for (const ledger of ledgers) ledger[chosen] -= this.#total;
    return this.choices[chosen];
  }
}

/** The named routes and route distributions of some files. */
export class RouteBook {
  readonly #named = new Map<string, Shares<Element>>();

  /** Takes a top-level `route` or `routeDistribution`. */
  add(element: Element): void {
    const routes = element.name === "route" ? Shares.only(element) : this.#distribution(element);
    this.#named.set(required(element, "id"), routes);
    for (const member of childrenNamed(element, "route")) if (text(member, "id")) this.add(member);
  }

  /** Whether the route that a vehicle names, if any, has been read. */
  knowsRouteOf(vehicle: Element): boolean {
    const id = text(vehicle, "route");
    return id === undefined || this.#named.has(id);
  }

  /** The `route` elements to deal to an element's vehicles; `undefined` for a trip. */
  routesOf(vehicle: Element): Shares<Element> | undefined {
    // As in SUMO, a route that is named counts before one that is written inside.
    const id = text(vehicle, "route");
    if (id) return this.#lookUp(vehicle, id);
    const own = vehicle.children.find(({ name }) => name === "route" || name === "routeDistribution");
    if (own?.name !== "routeDistribution") return own && Shares.only(own);
    // duarouter marks the route that it chose; a simulation's output lists the replaced ones first.
    if (text(own, "last") || own.children.some((route) => text(route, "replacedAtTime"))) {
      const chosen = childrenNamed(own, "route").at(amount(own, "last") ?? -1);
      return Shares.only(chosen ?? refuse(own, "has a last that is none of its routes. Correct it."));
    }
    return this.#distribution(own);
  }

  #lookUp(user: Element, id: string): Shares<Element> {
    return (
      this.#named.get(id) ??
      refuse(user, `names the route ${quoted(id)}, which is not defined. Add the file that defines it.`)
    );
  }

  #distribution(element: Element): Shares<Element> {
    return Shares.of(element, "route", (id) => this.#lookUp(element, id));
  }
}
