/** Parses the JSON that the page embeds in `element`. */
export function readJsonScript<Data>(element: Element): Data {
  return JSON.parse(element.querySelector("script")?.textContent as string);
}

/** Shows a hint after `container` while its content overflows. */
export function updateScrollHint(container: Element): void {
  const hint = container.nextElementSibling?.matches(".cue") ? container.nextElementSibling : undefined;
  if (container.scrollWidth <= container.clientWidth + 1) hint?.remove();
  else if (!hint) container.insertAdjacentHTML("afterend", '<p class="aside cue">Scroll sideways for the rest →</p>');
}
