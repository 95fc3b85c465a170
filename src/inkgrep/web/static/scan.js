// A scan to zoom and pan, in IIIF tiles, with boxes on it.

import { picture } from "./api.js";
import { h } from "./dom.js";

const TILE = 512;

// At zoom 0 a unit of the map is a pixel of the page, and y runs downwards.
const PIXELS = L.extend({}, L.CRS.Simple, { transformation: new L.Transformation(1, 0, 1, 0) });
export const bounds = ([x, y, width, height]) => L.latLngBounds([y, x], [y + height, x + width]);

const Tiles = L.GridLayer.extend({
  createTile({ x, y, z }, done) {
    const { page } = this.options;
    const span = TILE * 2 ** -z;
    const [width, height] = [x, y].map((k, axis) => Math.min(span, page.page_size[axis] - k * span));
    const [across, down] = [width, height].map((side) => (side * TILE) / span);
    const tile = h("div");
    const image = h("img", {
      alt: "",
      src: picture(page, [x * span, y * span, width, height].join(), `${Math.ceil(across)},${Math.ceil(down)}`),
      style: { width: `${across}px`, height: `${down}px` },
      onload: () => done(null, tile),
      onerror: () => (image.remove(), done(new Error("no tile"), tile)),
    });
    tile.append(image);
    return tile;
  },
});

export function scan(onError) {
  const element = h("div.scan", { "aria-label": "The scan. Arrow keys pan, + and - zoom.", role: "application" });
  const options = { crs: PIXELS, minZoom: -9, maxZoom: 2, zoomSnap: 0, zoomDelta: 0.6, attributionControl: false, boxZoom: false };
  const map = L.map(element, options).setView([0, 0], 0);
  const boxes = L.layerGroup().addTo(map);
  new ResizeObserver(() => map.invalidateSize({ animate: false })).observe(element);
  let tiles;
  return {
    element,
    map,
    open(page) {
      const whole = bounds([0, 0, ...page.page_size]);
      tiles?.remove();
      map.invalidateSize({ animate: false }).setMinZoom(-9).fitBounds(whole, { animate: false, padding: [12, 12] });
      map.setMinZoom(map.getZoom() - 1);
      tiles = new Tiles({ page, bounds: whole, tileSize: TILE, minZoom: -10, maxNativeZoom: 0 }).on("tileerror", onError).addTo(map);
    },
    // Near enough to read the box among its neighbours.
    visit(box) {
      const zoom = Math.min(0.5, Math.log2(60 / Math.min(box[2], box[3])), map.getBoundsZoom(bounds(box).pad(0.3)));
      map.setView(bounds(box).getCenter(), Math.max(map.getZoom(), Math.min(zoom, map.getMinZoom() + 2.4)), { animate: false });
    },
    mark(marks) {
      boxes.clearLayers();
      for (const { box, className, opacity = 0, onClick } of marks) {
        const shape = L.rectangle(bounds(box), { className, fillOpacity: opacity, interactive: Boolean(onClick) }).addTo(boxes);
        if (onClick) shape.on("click", onClick);
      }
    },
  };
}
