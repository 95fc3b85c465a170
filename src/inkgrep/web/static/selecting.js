// Drawing a box on a scan: by dragging, or with the arrow keys.

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
// In screen pixels: one press of an arrow key, half the box that the first press makes, and the least drag that is no click.
const STEP = 8;
const HALF_BOX = [40, 24];
const LEAST_DRAG = 3;

// `onToggle` is told whether the tool is on, and `onBox` gets each finished box in pixels of the page.
export function selecting({ map, element, layer }, onToggle, onBox) {
  const mark = layer();
  let isOn = false;
  let isDragging = false;
  // Two opposite corners, as positions on the page.
  let corners;

  function box() {
    const range = (axis) => corners.map((corner) => Math.round(corner[axis])).sort((a, b) => a - b);
    const [left, right] = range("lng");
    const [top, bottom] = range("lat");
    return [left, top, right - left, bottom - top];
  }

  function draw(wanted) {
    corners = wanted;
    mark(corners ? [{ box: box(), className: "selection" }] : []);
  }

  function toggle(wanted = !isOn) {
    isOn = wanted;
    isDragging = false;
    draw();
    element.classList.toggle("selecting", isOn);
    for (const handler of [map.dragging, map.keyboard]) handler[isOn ? "disable" : "enable"]();
    if (isOn) element.focus();
    onToggle(isOn);
  }

  function finish() {
    const drawn = corners && box();
    toggle(false);
    if (drawn && Math.min(...drawn.slice(2)) * 2 ** map.getZoom() >= LEAST_DRAG) onBox(drawn);
  }

  element.addEventListener(
    "pointerdown",
    (event) => {
      if (event.button || event.target.closest(".leaflet-control")) return;
      if (event.shiftKey) toggle(true);
      if (!isOn) return;
      isDragging = true;
      draw(Array(2).fill(map.mouseEventToLatLng(event)));
      element.setPointerCapture(event.pointerId);
    },
    { capture: true },
  );
  element.addEventListener("pointermove", (event) => isDragging && draw([corners[0], map.mouseEventToLatLng(event)]));
  element.addEventListener("pointercancel", () => isDragging && toggle(false));
  element.addEventListener("pointerup", () => {
    if (!isDragging) return;
    // The click that ends the drag is no click on a word.
    element.addEventListener("click", (event) => event.stopImmediatePropagation(), {
      capture: true,
      signal: AbortSignal.timeout(0),
    });
    finish();
  });

  // The arrows go by the screen, however the scan is turned.
  element.addEventListener("keydown", (event) => {
    if (!isOn || event.target !== element || !(event.key in ARROWS || event.key === "Enter")) return;
    event.preventDefault();
    if (event.key === "Enter") return finish();
    const middle = map.project(map.getCenter());
    const { min, max } = L.bounds(
      corners?.map((corner) => map.project(corner)) ?? [middle.subtract(HALF_BOX), middle.add(HALF_BOX)],
    );
    const step = L.point(ARROWS[event.key]).multiplyBy(STEP);
    const moved = [event.shiftKey ? min : min.add(step), max.add(step)];
    if (moved[1].x > moved[0].x && moved[1].y > moved[0].y) draw(moved.map((point) => map.unproject(point)));
  });
  return { toggle, isOn: () => isOn };
}
