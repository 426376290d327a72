// The page's one script. Without it the page still reads; it adds the slider, the buttons and the bundle check.
import { acceptBundles } from "./browser/bundle.ts";
import { animateMap } from "./browser/map.ts";

document.querySelectorAll<HTMLElement>('figure[data-name="map"]').forEach(animateMap);
document.querySelectorAll<HTMLElement>("button.save").forEach((button) => (button.hidden = false));
acceptBundles(document.getElementById("check")!);

function unfold(hash: string): void {
  document.getElementById(hash.slice(1))?.closest("details")?.setAttribute("open", "");
}
unfold(location.hash);

document.addEventListener("click", ({ target }) => {
  const control = (target as Element).closest("a, .save, .digest");
  if (control instanceof HTMLAnchorElement) unfold(control.hash);
  else if (control instanceof HTMLButtonElement && control.matches(".save")) saveSvg(control);
  else if (control instanceof HTMLButtonElement) void copyDigest(control);
});

/** Saves the figure as it stands, so a map is saved at the slider's time. */
function saveSvg(button: HTMLButtonElement): void {
  const picture = button.closest("figure")!.querySelector("svg")!;
  const text = `<?xml version="1.0" encoding="UTF-8"?>\n${new XMLSerializer().serializeToString(picture)}\n`;
  const href = URL.createObjectURL(new Blob([text], { type: "image/svg+xml" }));
  Object.assign(document.createElement("a"), { href, download: button.value }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Where the clipboard is refused, as on a page served without TLS, the whole digest is shown and selected. */
async function copyDigest(button: HTMLButtonElement): Promise<void> {
  const toast = document.getElementById("toast")!;
  try {
    await navigator.clipboard.writeText(button.value);
    const message = `Copied ${button.value.slice(0, 19)}…`;
    toast.textContent = message;
    setTimeout(() => toast.textContent === message && toast.replaceChildren(), 2000);
  } catch {
    button.textContent = button.value;
    button.classList.add("whole");
    getSelection()?.selectAllChildren(button);
  }
}
