// Small MATSim input files, with each link and each person on a line of its own, from line 2.

export function link(id, from, to, values = {}, inside = "") {
  const all = { id, from, to, length: 1000, freespeed: 10, capacity: 1800, permlanes: 1, ...values };
  const attributes = Object.entries(all).map(([key, value]) => `${key}="${value}"`);
  return `<link ${attributes.join(" ")}>${inside}</link>`;
}

export const bans = (byMode) =>
  `<attributes><attribute name="disallowedNextLinks">${JSON.stringify(byMode)}</attribute></attributes>`;

/** One way round, with a choice of `b` or the slower `c`. */
export const RING = [
  link("a", 1, 2),
  link("b", 2, 3),
  link("c", 2, 3, { length: 1500 }),
  link("d", 3, 4),
  link("e", 4, 1),
];

const NODES = ['x="0" y="0"', 'x="1000" y="0"', 'x="2000" y="0"', 'x="100" y="1000"']
  .map((place, i) => `<node id="${i + 1}" ${place}/>`)
  .join("");

export const network = (links, header = "") =>
  `<network><nodes>${NODES}</nodes><links ${header}>\n${links.join("\n")}</links></network>`;

export const act = (id, more = "") => `<activity type="h" link="${id}" ${more}/>`;
export const leg = (more = "", route = "") => `<leg mode="car" ${more}>${route}</leg>`;
export const person = (id, ...elements) => `<person id="${id}"><plan>${elements.join("")}</plan></person>`;
export const population = (persons) => `<population>\n${persons.join("\n")}</population>`;

/** Parameters are named `module.name`. The network is n.xml and the plans are p.xml. */
export function config(parameters = {}) {
  const all = { "network.inputNetworkFile": "n.xml", "plans.inputPlansFile": "p.xml", ...parameters };
  const modules = Object.entries(all).map(([key, value]) => {
    const [module, name] = key.split(".");
    return `<module name="${module}"><param name="${name}" value="${value}"/></module>`;
  });
  return `<config>\n${modules.join("\n")}</config>`;
}
