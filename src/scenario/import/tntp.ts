import type * as z from "zod";
import { assemble } from "./assemble.ts";
import type { Importer } from "./importer.ts";
import { tntpKeys } from "./keys.ts";
import { candidates, companions, onlyOne, type Role } from "./roles.ts";
import { readTntpLinks } from "./tntp-links.ts";

const NETWORK: Role = {
  what: "links",
  name: /net(work)?[\d_-]*$/i,
  fits: (text) => /<NUMBER OF (LINKS|NODES)>/i.test(text.slice(0, 10_000)),
};

/** The format of the Transportation Networks for Research collection. */
export const tntp: Importer<z.infer<typeof tntpKeys>> = {
  format: "tntp",
  takes: "TNTP: a _net.tntp and a _trips.tntp file",
  keys: tntpKeys,

  async recognise(files, context) {
    const found = [];
    for (const path of await candidates(NETWORK, files, context)) {
      if (/\.tntp(\.gz)?$/i.test(path) || NETWORK.fits(await context.sources.text(path))) found.push(path);
    }
    const network = onlyOne(NETWORK, found);
    if (network === undefined) return undefined;
    // A _flow file is a solution, though its columns could pass for a demand's.
    const others = files.filter((path) => !/flow\.(tntp|txt)(\.gz)?$/i.test(path));
    return { keys: { format: "tntp", ...(await companions(network, others, context)) } };
  },

  async load(keys, context) {
    const { sources, resolve, report } = context;
    const { zones, firstThruNode, ...links } = await readTntpLinks(sources, resolve(keys.network), report);
    const upTo = (last: number) => (node: string) => /^[1-9]\d*$/.test(node) && Number(node) <= last;
    const conventions = { isZone: upTo(zones), isCentroid: upTo(firstThruNode - 1), findsCentroids: true };
    return assemble(links, conventions, keys, context);
  },
};
