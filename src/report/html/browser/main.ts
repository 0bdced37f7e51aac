// The script of report.html. It adds interactive figures, buttons and scroll hints to a page that works without them.
import { readJsonScript, updateScrollHint } from "./elements.js";
import { FigureView } from "./figure-view.js";
import { hideTooltip } from "./tooltips.js";

const CONFIRMATION_MILLISECONDS = 1500;

function saveSvg(figure: HTMLElement): void {
  const svg = new XMLSerializer().serializeToString(figure.querySelector(".still svg") as Element);
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([svg], { type: "image/svg+xml" }));
  link.download = `${figure.dataset.name}.svg`;
  link.click();
}

/** If the browser denies access to the clipboard, the button is replaced by the LaTeX, for manual copying. */
function attachCopyHandler(button: HTMLElement): void {
  const label = button.textContent;
  let resetTimer: number | undefined;
  button.addEventListener("click", async () => {
    const latex = readJsonScript<string>(button.parentElement as Element);
    try {
      await navigator.clipboard.writeText(latex);
    } catch {
      button.replaceWith(Object.assign(document.createElement("pre"), { textContent: latex }));
      return;
    }
    button.textContent = "Copied";
    clearTimeout(resetTimer);
    resetTimer = window.setTimeout(() => button.replaceChildren(label), CONFIRMATION_MILLISECONDS);
  });
}

/** Draws the figure when it comes near the viewport, and redraws it while it is there if its width needs another layout. */
function attachFigureView(figure: HTMLElement): void {
  const figureView = new FigureView(figure);
  const widthObserver = new ResizeObserver(() => requestAnimationFrame(() => figureView.update()));
  const visibilityObserver = new IntersectionObserver(
    (entries) => (entries.at(-1)?.isIntersecting ? widthObserver.observe(figure) : widthObserver.disconnect()),
    { rootMargin: "400px" },
  );
  visibilityObserver.observe(figure);
  addEventListener("keydown", ({ key }) => key === "Escape" && figureView.selection.clear());
}

const overflowObserver = new ResizeObserver((entries) => {
  for (const { target } of entries) updateScrollHint(target);
});

for (const figure of document.querySelectorAll("figure")) {
  attachFigureView(figure);
  figure.querySelector(".save")?.addEventListener("click", () => saveSvg(figure));
}
addEventListener("keydown", ({ key }) => key === "Escape" && hideTooltip());
for (const button of document.querySelectorAll<HTMLElement>(".copy")) attachCopyHandler(button);
for (const container of document.querySelectorAll(".scroll")) overflowObserver.observe(container);
for (const element of document.querySelectorAll<HTMLElement>("[hidden]")) element.hidden = false;
