// A picture to zoom, pan and turn, with boxes on it. Callers see only the page's own pixels, however it is turned.

import { button, h } from "./dom.js";

const TILE = 512;
// Screen pixels: the height at which writing is easy to read, the least at which it is left as it is, and the margin
// around it.
const [READABLE, LEGIBLE, MARGIN] = [60, 24, 16];
// In Leaflet's zoom levels, which are powers of two. A visit enlarges neither the pixels nor the whole page by more.
const [MOST_ZOOM, MOST_ZOOM_PAST_PAGE] = [0.5, 1.4];
const LEAST_ZOOM = -9;
// The hit bar may lie over this share of the view, so a box that near an edge does not count as shown.
const COVERED_SHARE = 0.18;

// A point of the page is the Leaflet position [y, x].
const bounds = ([x, y, width, height]) => L.latLngBounds([y, x], [y + height, x + width]);

// A point after so many quarter turns to the left, about the page's top left corner.
const turned = ([x, y], turns) => (turns ? turned([y, -x], turns - 1) : [x, y]);

// A tile is cut from the page as it lies, and CSS turns it.
const Tiles = L.GridLayer.extend({
  createTile({ x, y, z }, done) {
    const { size, turns, piece } = this.options;
    const span = TILE * 2 ** -z;
    const corner = turned([x + 0.5, y + 0.5], (4 - turns) % 4).map((middle) => (middle - 0.5) * span);
    const sides = corner.map((start, axis) => Math.min(span, size[axis] - start));
    const [across, down] = sides.map((side) => (side * TILE) / span);
    const tile = h("div");
    const image = piece([...corner, ...sides], [across, down].map(Math.ceil), (error) => done(error, tile));
    Object.assign(image.style, { width: `${across}px`, height: `${down}px` });
    tile.append(h("div", { style: { height: "100%", rotate: `${-90 * turns}deg` } }, image));
    return tile;
  },
});

export function scan(label, onTurn) {
  const element = h("div.scan", { "aria-label": `${label}. Arrow keys pan, + and - zoom.`, role: "application" });
  // Its `size`, its `turns`, and `piece(region, size, done)`, which makes an element that shows a region at a size.
  let picture = { turns: 0 };
  const projection = {
    project: ({ lng, lat }) => L.point(turned([lng, lat], picture.turns)),
    unproject: ({ x, y }) => L.latLng(turned([x, y], (4 - picture.turns) % 4).reverse()),
  };
  const crs = L.extend({}, L.CRS.Simple, { projection, transformation: new L.Transformation(1, 0, 1, 0) });
  const options = {
    crs,
    minZoom: LEAST_ZOOM,
    maxZoom: 2,
    zoomSnap: 0,
    zoomDelta: 0.6,
    attributionControl: false,
    boxZoom: false,
  };
  const map = L.map(element, options).setView([0, 0], 0);
  const measure = () => element.clientHeight && map.invalidateSize({ animate: false });
  new ResizeObserver(measure).observe(element);
  const layers = [];
  let tiles;
  let wholeZoom;

  function open(wanted) {
    const whole = bounds([0, 0, ...wanted.size]);
    for (const layer of [tiles, ...layers]) layer?.remove();
    picture = wanted;
    measure();
    map.setMinZoom(LEAST_ZOOM).fitBounds(whole, { animate: false, padding: [MARGIN, MARGIN] });
    map.setMinZoom((wholeZoom = map.getZoom()) - 1);
    tiles = new Tiles({ ...picture, bounds: whole, tileSize: TILE, minZoom: LEAST_ZOOM - 1, maxNativeZoom: 0 });
    for (const layer of [tiles, ...layers]) layer.addTo(map);
  }

  const viewpoint = () => ({ centre: [map.getCenter().lat, map.getCenter().lng], zoom: map.getZoom() });
  const lookFrom = ({ centre, zoom }) => {
    measure();
    map.setView(centre, zoom, { animate: false });
  };

  function turn(quarters) {
    const before = map.getZoom() > wholeZoom && viewpoint();
    open({ ...picture, turns: (picture.turns + quarters + 4) % 4 });
    if (before) lookFrom(before);
    onTurn?.(picture.turns);
  }

  const turner = (sign, name, quarters) => button(sign, () => turn(quarters), { title: name, "aria-label": name });
  const turners = h("div.leaflet-bar.turners", {}, turner("↺", "Turn left", 1), turner("↻", "Turn right", -1));
  L.DomEvent.disableClickPropagation(turners);
  Object.assign(L.control({ position: "topleft" }), { onAdd: () => turners }).addTo(map);

  return {
    element,
    map,
    open,
    turn,
    viewpoint,
    lookFrom,
    turns: () => picture.turns,
    reload: () => tiles?.redraw(),

    // Shows all the boxes, near enough to read if they fit. If they are legible where they are, nothing moves.
    visit(boxes) {
      measure();
      const all = boxes.map(bounds).reduce((union, each) => union.extend(each));
      const zoomFor = (height) => Math.log2(height / Math.min(...boxes[0].slice(2)));
      const fitting = map.getBoundsZoom(all, false, [2 * MARGIN, 2 * MARGIN]);
      const readable = Math.min(MOST_ZOOM, wholeZoom + MOST_ZOOM_PAST_PAGE, zoomFor(READABLE));
      const isLegible = map.getZoom() >= Math.min(zoomFor(LEGIBLE), readable) && map.getZoom() > wholeZoom;
      if (isLegible && map.getBounds().pad(-COVERED_SHARE).contains(all)) return;
      map.setView(all.getCenter(), Math.min(fitting, isLegible ? map.getZoom() : readable), { animate: false });
    },

    // Returns a function that replaces the layer's marks. Each has a `box` or an `outline` of points, and a
    // `className`.
    layer() {
      const group = L.layerGroup().addTo(map);
      layers.push(group);
      let drawn;
      return (marks) => {
        if (drawn === JSON.stringify(marks)) return;
        drawn = JSON.stringify(marks);
        group.clearLayers();
        for (const { box, outline, className, opacity = 0 } of marks) {
          const style = { className, fillOpacity: opacity, interactive: false };
          group.addLayer(
            box
              ? L.rectangle(bounds(box), style)
              : L.polygon(
                  outline.map(([x, y]) => [y, x]),
                  style,
                ),
          );
        }
      };
    },

    // Calls back with the point of the page, [x, y]. Not for the second click of a double click, as on a card that led
    // here.
    on: (type, listener) =>
      map.on(type, ({ latlng, originalEvent }) => originalEvent.detail > 1 || listener([latlng.lng, latlng.lat])),
  };
}
