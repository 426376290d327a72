import { CLASS_NAMES, classPaths, edgeAt, linePath, type MapData } from "../map/frames.ts";

/** Makes a map's slider work, and marks the edge that is pointed at, or chosen on the map or in the table beside it. */
export function animateMap(figure: HTMLElement): void {
  const { edges, lines, frames, listed } = JSON.parse(figure.querySelector("script")!.textContent) as MapData;
  const picture = figure.querySelector("svg")!;
  const slider = figure.querySelector("input")!;
  const readout = figure.querySelector("output")!;
  const roads = [...picture.querySelectorAll(".roads path")];
  const widths = roads.map((path) => Number(path.getAttribute("stroke-width")));
  const marker = picture.querySelector(".marker")!;
  const rows = figure.parentElement!.querySelectorAll<HTMLTableRowElement>("tbody tr");
  let chosen: number | undefined;

  /** The edge is drawn again inside an outline, above all others. */
  function mark(edge: number | undefined): void {
    for (const path of marker.children)
      path.setAttribute("d", edge === undefined ? "" : linePath(lines[edge]));
    readout.textContent = "";
    if (edge === undefined) return;
    const { time, classes } = frames[slider.valueAsNumber];
    const layer = Number(classes[edge]);
    for (const name of ["stroke", "stroke-width"])
      marker.lastElementChild!.setAttribute(name, roads[layer].getAttribute(name)!);
    readout.textContent = `Edge ${edges[edge]}, ${time}: ${CLASS_NAMES[layer]}`;
  }

  function draw(): void {
    const { time, classes } = frames[slider.valueAsNumber];
    classPaths(lines, classes).forEach((path, i) => roads[i].setAttribute("d", path));
    picture.querySelector(".time")!.textContent = time;
    slider.setAttribute("aria-valuetext", time);
    mark(chosen);
  }

  function choose(edge: number | undefined): void {
    chosen = edge;
    rows.forEach((row, i) => row.classList.toggle("chosen", listed[i].edge === edge));
    draw();
  }

  function under({ clientX, clientY }: MouseEvent): number | undefined {
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(picture.getScreenCTM()!.inverse());
    return edgeAt([x, y], lines, frames[slider.valueAsNumber].classes, widths);
  }

  slider.addEventListener("input", draw);
  picture.addEventListener("pointermove", (event) => mark(under(event) ?? chosen));
  picture.addEventListener("pointerleave", () => mark(chosen));
  picture.addEventListener("click", (event) => choose(under(event)));
  rows.forEach((row, i) => {
    const { edge, frame } = listed[i];
    const button = Object.assign(document.createElement("button"), {
      textContent: edges[edge],
      title: "Show its peak on the map",
    });
    row.cells[0].replaceChildren(button);
    row.addEventListener("click", () => {
      slider.valueAsNumber = frame;
      choose(edge);
      picture.scrollIntoView({ block: "nearest" });
    });
  });
  draw();
  figure.querySelector<HTMLElement>(".scrubber")!.hidden = false;
}
