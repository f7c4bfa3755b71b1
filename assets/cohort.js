// Moving between cohorts. Undo and Redo walk along the trail of steps between addresses.
(() => {
  const dash = (window.dash_clientside = window.dash_clientside || {});
  const LONGEST_TRAIL = 50;

  // Back, or a change of study, may have left the end of the trail.
  const stepHere = (steps, end) => steps.findLastIndex((step) => step[end] === window.location.search);

  function walk(trail, leaving, joining, here, there) {
    const at = stepHere(trail[leaving], here);
    if (at < 0) return;
    const step = trail[leaving][at];
    dash.set_props("cohort-trail", {
      data: { [leaving]: trail[leaving].toSpliced(at, 1), [joining]: [...trail[joining], step] },
    });
    // The location component ignores an empty query.
    dash.set_props("url", { search: step[there] || "?" });
  }

  dash.cohort = {
    move(search, trail) {
      if (!search) return;
      if (search !== window.location.search) {
        const back = [...trail.back, { from: window.location.search, to: search }];
        dash.set_props("cohort-trail", { data: { back: back.slice(-LONGEST_TRAIL), forward: [] } });
        dash.set_props("url", { search });
      }
      dash.set_props("cohort-move", { data: null });
    },

    undo: (_clicks, trail) => walk(trail, "back", "forward", "to", "from"),

    redo: (_clicks, trail) => walk(trail, "forward", "back", "from", "to"),

    async copyLink(clicks) {
      if (!clicks || dash.callback_context.triggered_id !== "flow-link") return "";
      try {
        await navigator.clipboard.writeText(window.location.href);
        return "Copied.";
      } catch {
        return "Copy it from the address bar.";
      }
    },

    // In the fragment, so that it is no step of the trail and is never sent to the server.
    keepSides(first, second) {
      if (first && second) history.replaceState(history.state, "", `#${new URLSearchParams({ first, second })}`);
    },

    deadEnds: (trail) => [stepHere(trail.back, "to") < 0, stepHere(trail.forward, "from") < 0],
  };
})();
