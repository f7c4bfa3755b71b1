// Moving between cohorts. The trail of steps between addresses is what Undo walks back along.
(() => {
  const dash = (window.dash_clientside = window.dash_clientside || {});
  const LONGEST_TRAIL = 50;

  // Back, or a change of study, may have left the end of the trail.
  const stepHere = (trail) => (trail ?? []).findLastIndex((step) => step.to === window.location.search);

  dash.cohort = {
    move(search, trail) {
      if (!search) return;
      if (search !== window.location.search) {
        const step = { from: window.location.search, to: search };
        dash.set_props("cohort-trail", { data: [...trail, step].slice(-LONGEST_TRAIL) });
        dash.set_props("url", { search });
      }
      dash.set_props("cohort-move", { data: null });
    },

    undo(_clicks, trail) {
      const here = stepHere(trail);
      if (here < 0) return;
      dash.set_props("cohort-trail", { data: trail.filter((_step, i) => i !== here) });
      // The location component ignores an empty query.
      dash.set_props("url", { search: trail[here].from || "?" });
    },

    nothingToUndo: (trail) => stepHere(trail) < 0,

    // Also called when chips are drawn, with no clicks.
    remove(clicks) {
      const part = clicks.findIndex(Boolean);
      if (part >= 0) dash.set_props("cohort-removal", { data: { part, at: Date.now() } });
    },
  };
})();
