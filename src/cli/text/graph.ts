import { byteSize } from "../../base/text.ts";
import type { ShownObject } from "../../results/show.ts";
import { shortDigest, type Digest } from "../../hash/digest.ts";
import { linksOf } from "../../store/node.ts";
import { columns, style } from "../style.ts";

export function objectText({ digest, size, node }: ShownObject): string {
  return node ? JSON.stringify(node, null, 2) : `${digest} is a blob of ${byteSize(size)}.`;
}

/** The graph as a tree, from its first object. A node that is reached twice is opened only the first time. */
export function graphText(objects: ShownObject[]): string {
  const byDigest = new Map(objects.map((object) => [object.digest, object]));
  const opened = new Set<Digest>();
  const rows: string[][] = [];
  function add(name: string, digest: Digest, branch: string, indent: string): void {
    const { node, size } = byDigest.get(digest)!;
    const links = node ? linksOf(node) : [];
    const again = links.length > 0 && opened.has(digest);
    rows.push([
      branch + name,
      shortDigest(digest),
      node?.kind ?? byteSize(size),
      again ? style("dim", "as above") : "",
    ]);
    if (again) return;
    opened.add(digest);
    links.forEach((link, i) => {
      const last = i === links.length - 1;
      add(link.name, link.digest, indent + (last ? "└─ " : "├─ "), indent + (last ? "   " : "│  "));
    });
  }
  add(objects[0].node?.kind ?? "blob", objects[0].digest, "", "");
  return columns(rows);
}
