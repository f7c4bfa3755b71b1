// The landing page. The server has done the counting and the wording; these only pick from it.
(() => {
  const dash = (window.dash_clientside = window.dash_clientside || {});
  const SLIPPED_CLICK = 0.08; // in radii; anything smaller was not meant as a lasso
  const [ZOOM_STEP, MAX_ZOOM] = [2, 256];
  const hovers = new WeakMap();

  function hoverOf(drawing) {
    if (!hovers.has(drawing)) {
      const [ids, risks, values] = [drawing.ids, drawing.risks, drawing.values].map((text) => text.split("\x1f"));
      const value = (i) => (drawing.column ? `<br>${drawing.column}: ${values[i]}` : "");
      hovers.set(drawing, { risks, texts: ids.map((id, i) => `${id} · ${drawing.outcomes.at(drawing.classes[i])}${value(i)}`) });
    }
    return hovers.get(drawing);
  }

  // The people of this trace's shade, from `first` up to `last`.
  function filled(trace, drawing, first, last) {
    const own = [];
    for (let i = first; i < last; i++) if (drawing.shades[i] === trace.meta.shade) own.push(i);
    if (!own.length) return [];
    const { risks, texts } = hoverOf(drawing);
    const [x, y, text, hovertext, customdata] = [drawing.x, drawing.y, texts, risks, drawing.positions].map((all) => own.map((i) => all[i]));
    return { ...trace, x, y, text, hovertext, customdata };
  }

  // The lens that the axes now amount to, after a drag.
  function dragged(moved, drawing) {
    const { lens, radius, figure } = drawing;
    const [across, up] = ["xaxis", "yaxis"].map((axis) => {
      const was = figure.layout[axis].range;
      const [low, high] = [0, 1].map((end) => moved[`${axis}.range[${end}]`] ?? was[end]);
      return { centre: (low + high) / 2 / (radius * lens.zoom), closer: (was[1] - was[0]) / (high - low) };
    });
    return { x: across.centre, y: up.centre, zoom: lens.zoom * Math.min(across.closer, up.closer) };
  }

  // Plotly finds the clicked dot by hovering, which it does at most every 50 ms. So a quick click would find
  // none, or the dot before. Ending the hover just before it looks lifts that limit.
  function unhover() {
    const plot = document.querySelector("#map-graph .js-plotly-plot");
    if (plot) window.Plotly.Fx.unhover(plot);
  }
  document.addEventListener("pointerup", unhover, true);

  dash.riskMap = {
    // People come in rising order of risk, so a threshold is one cut through the lists.
    draw(drawing, threshold, picked, personShown, drag) {
      if (!drawing || !threshold) return dash.no_update;
      if (!drawing.x) return drawing.figure;
      const cut = drawing.unflagged[threshold.stop];
      const ringed = personShown && picked ? drawing.positions.indexOf(picked.position) : -1;
      const data = drawing.figure.data.flatMap((trace) => {
        if (trace.name === "unflagged") return filled(trace, drawing, 0, cut);
        if (trace.name === "flagged") return filled(trace, drawing, cut, drawing.x.length);
        if (trace.name === "picked" && ringed >= 0) return { ...trace, x: [drawing.x[ringed]], y: [drawing.y[ringed]] };
        return { ...trace };
      });
      // Plotly writes its own selection into the layout that it is given, so a fresh copy clears it.
      const layout = { ...structuredClone(drawing.figure.layout), dragmode: drag };
      layout.xaxis.fixedrange = layout.yaxis.fixedrange = drag === "lasso";
      return { data, layout };
    },

    // Only the outline is sent: the server decides who is inside, drawn or not.
    lasso(selected, drawing) {
      const outline = selected?.lassoPoints;
      if (!outline || outline.x.length < 3) return;
      const span = (values) => Math.max(...values) - Math.min(...values);
      if (Math.max(span(outline.x), span(outline.y)) < SLIPPED_CLICK * drawing.radius) return;
      dash.set_props("map-lasso", { data: outline.x.map((x, i) => [x, outline.y[i]]) });
    },

    zoom(moved, _closer, _farther, _whole, _projection, drawing, before) {
      const cause = dash.callback_context.triggered_id;
      let lens = { x: 0, y: 0, zoom: 1 };
      if (cause === "map-graph") {
        const keys = Object.keys(moved ?? {});
        if (!drawing?.x || !keys.some((key) => /^[xy]axis\./.test(key))) return;
        if (keys.some((key) => key.includes(".range["))) lens = dragged(moved, drawing);
      } else if (cause === "map-closer" || cause === "map-farther") {
        lens = { ...lens, ...before };
        lens.zoom *= cause === "map-closer" ? ZOOM_STEP : 1 / ZOOM_STEP;
      } else if (!before) return;
      // The lens stays inside the whole map's circle.
      const zoom = Math.min(MAX_ZOOM, lens.zoom < 1.001 ? 1 : lens.zoom);
      const kept = Math.min(1, (1 - 1 / zoom) / (Math.hypot(lens.x, lens.y) || 1));
      // A new time, so that a drag that changes nothing is still put back.
      dash.set_props("map-lens", { data: { x: kept * lens.x + 0, y: kept * lens.y + 0, zoom, at: Date.now() } });
    },

    closePerson(_cohort, personShown) {
      if (personShown) dash.set_props("person", { is_open: false });
    },

    flag(risk, threshold) {
      if (!threshold) throw dash.PreventUpdate;
      const { at, text } = threshold;
      return risk >= at ? [`Flagged (threshold ${text})`, "flag flag-on"] : [`Not flagged (threshold ${text})`, "flag"];
    },

    // A dot carries its person's position, and an anchor or its label the name of its column.
    pick(clicked, label) {
      const target = clicked?.points[0]?.customdata ?? label?.annotation.name;
      if (target === undefined) return;
      if (typeof target === "string") dash.set_props("map-colour", { value: `column:${target}` });
      else dash.set_props("picked-person", { data: { position: target, at: Date.now() } });
      // Otherwise a second click on the same one would be no change.
      dash.set_props("map-graph", { clickData: null, clickAnnotationData: null });
    },
  };

  // Another page can hand over a rule in the address. It stays lit until the user chooses otherwise.
  function handedOver() {
    try {
      return JSON.parse(new URLSearchParams(window.location.search).get("rule"));
    } catch {
      return null;
    }
  }

  function dropHandedOver() {
    const address = new URL(window.location);
    if (!address.searchParams.has("rule")) return;
    address.searchParams.delete("rule");
    history.replaceState(history.state, "", address);
  }

  dash.rules = {
    // Through set_props, so that the map and the matrix need not wait for the rules to be mined.
    choose(rows, before) {
      if (rows?.length) dropHandedOver();
      const rule = rows?.[0]?.rule ?? handedOver();
      if (JSON.stringify(rule) !== JSON.stringify(before ?? null)) dash.set_props("chosen-rule", { data: rule });
      const map = document.querySelector(".map-panel").getBoundingClientRect();
      if (rule && map.top < -map.height / 4) window.scrollTo({ top: 0 });
    },

    // A rule belongs to the cohort that it was found in.
    forget: (_cohort, rule) => handedOver() ?? (rule ? null : dash.no_update),

    clear() {
      dropHandedOver();
      dash.set_props("rules-grid", { selectedRows: [] });
      dash.set_props("chosen-rule", { data: null });
    },
  };
})();
