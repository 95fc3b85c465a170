// Each entry of the browser's history keeps its own zoom and place on the scan, for Back and for a reload.

export function viewpoints(view) {
  // The address that the scan shows. While it is on its way to another, its moves are none of the reader's.
  let settledAt;

  function remember() {
    if (settledAt === location.search) history.replaceState({ ...history.state, viewpoint: view.viewpoint() }, "");
  }
  view.map.on("moveend", remember);

  return {
    unsettle() {
      if (settledAt !== location.search) settledAt = undefined;
    },

    // Goes to the entry's viewpoint, or else calls `visit`. A mere refresh leaves the scan to the reader.
    settle(visit) {
      if (settledAt !== location.search && history.state?.viewpoint) view.lookFrom(history.state.viewpoint);
      else visit();
      settledAt = location.search;
      remember();
    },
  };
}
