// Drawing a box on the scan: by dragging, or with the arrow keys.

import { bounds } from "./scan.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export function selecting({ map, element }, onToggle, onBox) {
  const outline = L.rectangle(bounds([0, 0, 0, 0]), { className: "selection", interactive: false });
  let isOn = false;
  let anchor;
  let box;

  const draw = (drawn) => outline.setBounds(bounds((box = drawn))).addTo(map);

  function toggle(wanted = !isOn) {
    isOn = wanted;
    anchor = box = undefined;
    outline.remove();
    element.classList.toggle("selecting", isOn);
    for (const handler of [map.dragging, map.keyboard]) handler[isOn ? "disable" : "enable"]();
    if (isOn) element.focus();
    onToggle(isOn);
  }

  function finish() {
    const drawn = box?.map(Math.round);
    toggle(false);
    if (drawn?.[2] > 1 && drawn[3] > 1) onBox(drawn);
  }

  element.addEventListener(
    "pointerdown",
    (event) => {
      if (event.shiftKey) toggle(true);
      if (!isOn || event.target.closest(".leaflet-control")) return;
      anchor = map.mouseEventToLatLng(event);
      element.setPointerCapture(event.pointerId);
    },
    { capture: true },
  );
  element.addEventListener("pointermove", (event) => {
    if (!anchor) return;
    const { lng: x, lat: y } = map.mouseEventToLatLng(event);
    draw([Math.min(x, anchor.lng), Math.min(y, anchor.lat), Math.abs(x - anchor.lng), Math.abs(y - anchor.lat)]);
  });
  element.addEventListener("pointerup", () => anchor && finish());
  element.addEventListener("keydown", (event) => {
    if (!isOn || !(event.key in ARROWS || event.key === "Enter")) return;
    event.preventDefault();
    if (event.key === "Enter") return finish();
    const step = 8 / 2 ** map.getZoom();
    const { lng, lat } = map.getCenter();
    const [x, y, width, height] = box ?? [lng - 5 * step, lat - 3 * step, 10 * step, 6 * step];
    const [dx, dy] = ARROWS[event.key].map((way) => way * step);
    draw(event.shiftKey ? [x, y, Math.max(step, width + dx), Math.max(step, height + dy)] : [x + dx, y + dy, width, height]);
  });
  return { toggle, isOn: () => isOn };
}
