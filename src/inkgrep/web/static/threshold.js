// The threshold slider, over a histogram of the scores.

import { fill, h, percent } from "./dom.js";

export function threshold(onChange) {
  const bars = h("div.histogram", { "aria-hidden": "true" });
  const output = h("output");
  const slider = h("input", { type: "range", min: 0, max: 1, step: 0.02, "aria-label": "Lowest strength" });
  const paint = () => {
    output.value = percent(slider.value);
    slider.setAttribute("aria-valuetext", output.value);
    // A bar is on if any of its scores passes the threshold.
    [...bars.children].forEach((bar, k, all) => bar.classList.toggle("on", (k + 1) / all.length > slider.value));
  };
  slider.oninput = () => {
    paint();
    onChange(slider.value);
  };
  return {
    element: h("div.threshold", {}, h("div.row", {}, "Lowest strength", output), bars, slider),
    show(value, histogram) {
      // Square roots, so that a few sure hits still show beside a crowd of faint ones.
      const tallest = Math.sqrt(Math.max(1, ...histogram));
      fill(
        bars,
        histogram.map((count) => h("i", { style: { height: percent(Math.sqrt(count) / tallest) } })),
      );
      slider.value = value;
      paint();
    },
  };
}
