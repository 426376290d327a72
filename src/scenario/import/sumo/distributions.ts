// Routes and vehicle types that are drawn from distributions.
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
  readonly #total: number;

  constructor(
    source: Element,
    private readonly choices: readonly T[],
    private readonly weights: readonly number[],
  ) {
    this.#owed = choices.map(() => 0);
    this.#total = weights.reduce((sum, weight) => sum + weight, 0);
    if (!(this.#total > 0))
      refuse(source, "has nothing to choose from. Give it a member with a weight above 0.");
  }

  /** A distribution's members: those that `listKey` names, then its children called `childName`. */
  static of(
    distribution: Element,
    listKey: string,
    childName: string,
    lookUp: (id: string) => Element,
  ): Shares<Element> {
    const listed = list(distribution, listKey).map(lookUp);
    const stated = list(distribution, "probabilities").map(Number);
    const children = childrenNamed(distribution, childName);
    const weights = [...listed, ...children].map(
      (member, i) => stated[i] ?? amount(member, "probability") ?? 1,
    );
    const own = children.map((child) => {
      const reference = child.name === "route" || !text(child, "id") ? text(child, "refId") : undefined;
      return reference === undefined ? child : lookUp(reference);
    });
    return new Shares(distribution, [...listed, ...own], weights);
  }

  next(): T {
    const owed = this.#owed;
    let chosen = 0;
    for (let i = 0; i < owed.length; i++) owed[i] += this.weights[i];
    for (let i = 1; i < owed.length; i++) if (owed[i] > owed[chosen]) chosen = i;
    owed[chosen] -= this.#total;
    return this.choices[chosen];
  }
}

/** The named routes and route distributions of some files. */
export class RouteBook {
  readonly #named = new Map<string, Shares<Element>>();

  /** Takes a top-level `route` or `routeDistribution`. */
  add(element: Element): void {
    const routes =
      element.name === "route" ? new Shares(element, [element], [1]) : this.#distribution(element);
    this.#named.set(required(element, "id"), routes);
    for (const member of childrenNamed(element, "route")) if (text(member, "id")) this.add(member);
  }

  /** Whether the route that a vehicle names, if any, has been read. */
  knowsRouteOf(vehicle: Element): boolean {
    const id = text(vehicle, "route");
    return id === undefined || this.#named.has(id);
  }

  /** Gives the `route` element of each of an element's vehicles in turn; `undefined` for a trip. */
  routesOf(vehicle: Element): (() => Element) | undefined {
    const id = text(vehicle, "route");
    const own = vehicle.children.find(({ name }) => name === "route" || name === "routeDistribution");
    if (own?.name === "route") return () => own;
    // duarouter marks the route that it chose; a simulation's output lists the replaced ones first.
    if (own && (text(own, "last") || own.children.some((route) => text(route, "replacedAtTime")))) {
      const chosen = childrenNamed(own, "route").at(amount(own, "last") ?? -1);
      return () => chosen ?? refuse(own, "has a last that is none of its routes. Correct it.");
    }
    const routes = own ? this.#distribution(own) : id && this.#lookUp(vehicle, id);
    return routes ? () => routes.next() : undefined;
  }

  #lookUp(user: Element, id: string): Shares<Element> {
    return (
      this.#named.get(id) ??
      refuse(user, `names the route ${quoted(id)}, which is not defined. Add the file that defines it.`)
    );
  }

  #distribution(element: Element): Shares<Element> {
    return Shares.of(element, "routes", "route", (id) => this.#lookUp(element, id).next());
  }
}
