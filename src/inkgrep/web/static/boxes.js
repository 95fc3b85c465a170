// Boxes are [x, y, width, height], in pixels of the page.

// Boxes of one word from different searches, or before and after a correction, overlap at least this much.
const SAME_PLACE = 0.5;

export const parseBox = (text) => (/^-?\d+,-?\d+,\d+,\d+$/.test(text) ? text.split(",").map(Number) : undefined);
export const centre = ([x, y, width, height]) => [x + width / 2, y + height / 2];
export const contains = (box, point) =>
  point.every((value, axis) => value >= box[axis] && value <= box[axis] + box[axis + 2]);

// Intersection over union.
export function overlap(a, b) {
  const [width, height] = [0, 1].map((k) =>
    Math.max(0, Math.min(a[k] + a[k + 2], b[k] + b[k + 2]) - Math.max(a[k], b[k])),
  );
  return (width * height) / Math.max(a[2] * a[3] + b[2] * b[3] - width * height, 1);
}

export const isSamePlace = (a, b) => overlap(a, b) >= SAME_PLACE;

// Of the items whose `box` holds the point, the one whose centre is nearest.
export function itemAt(items, point) {
  const distance = ({ box }) => Math.hypot(...centre(box).map((value, axis) => value - point[axis]));
  return items.filter(({ box }) => contains(box, point)).sort((a, b) => distance(a) - distance(b))[0];
}

// A box for each line that a hit lies on.
export const partsOf = (hit) => [hit.match_box, ...hit.continued];
