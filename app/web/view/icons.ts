// Each meaning has a shape of its own, so that nothing is told by colour alone.
import { type Html, html } from "./html.ts";

const RING = "M8 1.75a6.25 6.25 0 1 0 0 12.5 6.25 6.25 0 0 0 0-12.5Z";

const PATHS = {
  tick: `${RING}M5.4 8.2l1.8 1.8 3.4-3.8`,
  cross: `${RING}M5.9 5.9l4.2 4.2m0-4.2-4.2 4.2`,
  alarm: "M8 2 1.5 13.5h13ZM8 6.6v3m0 2v.01",
  question: `${RING}M6.3 6.4C6.5 4.5 9.8 4.6 9.8 6.6 9.8 7.8 8 7.8 8 9m0 2.1v.01`,
  dash: `${RING}M5.5 8h5`,
  clock: `${RING}M8 4.8V8l2.2 1.4`,
  back: "M5.5 3 2.5 6l3 3M2.5 6h7a3.6 3.6 0 0 1 0 7.2H6",
  person: "M8 2.2a2.7 2.7 0 1 0 0 5.4 2.7 2.7 0 0 0 0-5.4ZM2.8 13.8c.5-5 9.9-5 10.4 0",
  quiet: "M2.5 6v4h2.3L8 12.8V3.2L4.8 6ZM10.8 6.3l3.4 3.4m0-3.4-3.4 3.4",
};

export type IconName = keyof typeof PATHS;

export function icon(name: IconName): Html {
  return html`<svg class="icon" viewBox="0 0 16 16" aria-hidden="true"><path d="${PATHS[name]}"/></svg>`;
}

/** A pulse that ends level. */
export const LOGO = `data:image/svg+xml,${encodeURIComponent(
  '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32"><rect width="32" height="32" rx="8" fill="#3b56d9"/>' +
    '<path d="M6 17h4l3-8 5 14 2.5-6H26" fill="none" stroke="#fff" stroke-width="2.6" stroke-linecap="round" stroke-linejoin="round"/></svg>',
)}`;
