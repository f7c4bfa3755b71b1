// Moving between cohorts. The trail of earlier addresses is what Undo walks back along.
(() => {
  const dash = (window.dash_clientside = window.dash_clientside || {});
  const LONGEST_TRAIL = 50;

  dash.cohort = {
    move(search, trail) {
      if (!search) return;
      if (search !== window.location.search) {
        dash.set_props("cohort-trail", { data: [...trail, window.location.search].slice(-LONGEST_TRAIL) });
        dash.set_props("url", { search });
      }
      dash.set_props("cohort-move", { data: null });
    },

    undo(_clicks, trail) {
      if (!trail.length) return;
      dash.set_props("cohort-trail", { data: trail.slice(0, -1) });
      // The location component ignores an empty query.
      dash.set_props("url", { search: trail.at(-1) || "?" });
    },

    nothingToUndo: (trail) => !trail?.length,

    // Also called when chips are drawn, with no clicks.
    remove(clicks) {
      const part = clicks.findIndex(Boolean);
      if (part >= 0) dash.set_props("cohort-removal", { data: { part, at: Date.now() } });
    },
  };
})();
