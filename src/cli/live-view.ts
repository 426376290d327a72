import { createLogUpdate } from "log-update";
import { byteSize, counted } from "../base/text.ts";
import type { Activity, Download } from "./activity.ts";
import { printable, style } from "./style.ts";

const FRAME_MS = 100;
const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const BAR_CELLS = 20;
const MOST_ROWS = 8;

/** Redraws the activity in place until it is closed. `clear` erases it until the next frame. */
export function openLiveView(
  stream: NodeJS.WriteStream,
  activity: Activity,
): { clear(): void; close(): void } {
  // The cursor stays visible, so a kill cannot leave the terminal without one.
  const update = createLogUpdate(stream, { showCursor: true });
  function draw(): void {
    const lines = liveLines(activity, performance.now(), stream);
    if (lines.length > 0) update(lines.join("\n"));
    else update.clear();
  }
  const timer = setInterval(draw, FRAME_MS).unref();
  draw();
  return {
    clear: () => update.clear(),
    close() {
      clearInterval(timer);
      update.clear();
    },
  };
}

/** One frame: a row for each download and running action, and a line of totals. */
export function liveLines(activity: Activity, now: number, stream: NodeJS.WriteStream): string[] {
  const spinner = SPINNER[Math.floor(now / FRAME_MS) % SPINNER.length];
  const row = (label: string, detail: string): string => {
    const room = Math.max(8, (stream.columns || 80) - detail.length - 5);
    const name = printable(label).replace(/\s+/g, " ");
    const shown = name.length > room ? `${name.slice(0, room - 1)}…` : name;
    return `${style("green", spinner, stream)} ${shown}  ${style("dim", detail, stream)}`;
  };
  const rows = [
    ...[...activity.downloads].map(([name, download]) => row(name, downloadText(download, now))),
    ...[...activity.running.values()].map(({ label, since }) => row(label, elapsed((now - since) / 1000))),
  ];
  if (rows.length > MOST_ROWS)
    rows.splice(MOST_ROWS - 1, Infinity, `  and ${rows.length - MOST_ROWS + 1} more`);

  const { ran, cached, total } = activity;
  if (total === 0) return rows;
  const left = activity.secondsLeft(now);
  const parts = [
    `${ran + cached} of ${counted(total, "run")}`,
    ...(cached > 0 ? [`${cached} cached`] : []),
    ...(left === undefined ? [] : [`about ${elapsed(Math.max(1, left))} left`]),
  ];
  return [...rows, `${bar((ran + cached) / total, stream.columns)}${parts.join(", ")}`];
}

function downloadText({ received, total, since }: Download, now: number): string {
  if (!total) return byteSize(received);
  const seconds = (now - since) / 1000;
  const left =
    seconds >= 1 && received > 0 ? `, ${elapsed((seconds * (total - received)) / received)} left` : "";
  return `${bar(received / total)}${byteSize(received)} of ${byteSize(total)}${left}`;
}

/** With a space after it. A narrow terminal has room for the words alone. */
function bar(share: number, columns = Infinity): string {
  if (columns < 70) return "";
  const full = Math.round(Math.min(1, share) * BAR_CELLS);
  return `${"█".repeat(full)}${"░".repeat(BAR_CELLS - full)} `;
}

function elapsed(seconds: number): string {
  const whole = Math.floor(Math.max(0, seconds));
  if (whole < 60) return `${whole} s`;
  if (whole < 3600) return `${Math.floor(whole / 60)} min ${whole % 60} s`;
  return `${Math.floor(whole / 3600)} h ${Math.floor(whole / 60) % 60} min`;
}
