// The landing page. The server has done the counting and the wording; these only pick from it.
(() => {
  const dash = (window.dash_clientside = window.dash_clientside || {});
  const SLIPPED_CLICK = 0.08; // in radii; anything smaller was not meant as a lasso
  const hoverTexts = new WeakMap();

  function hoverText(drawing) {
    if (!hoverTexts.has(drawing)) {
      hoverTexts.set(drawing, drawing.ids.map((id, i) => `${id} · ${drawing.outcomes.at(drawing.classes[i])}`));
    }
    return hoverTexts.get(drawing);
  }

  // The people from `first` up to `last`, as a copy of the trace for each shade of risk among them.
  function filled(trace, drawing, first, last) {
    return drawing.shades.flatMap(({ colour, end }, shade) => {
      const [from, to] = [Math.max(first, drawing.shades[shade - 1]?.end ?? 0), Math.min(last, end)];
      if (from >= to) return [];
      return {
        ...trace,
        x: drawing.x.slice(from, to),
        y: drawing.y.slice(from, to),
        text: hoverText(drawing).slice(from, to),
        hovertext: drawing.risks.slice(from, to),
        customdata: drawing.positions.slice(from, to),
        marker: { ...trace.marker, color: colour },
      };
    });
  }

  dash.riskMap = {
    // People come in rising order of risk, so a threshold is one cut through the lists.
    draw(drawing, threshold, picked, personShown) {
      if (!drawing || !threshold) return dash.no_update;
      if (!drawing.x) return drawing.figure;
      const cut = drawing.unflagged[threshold.stop];
      const ringed = personShown && picked ? drawing.positions.indexOf(picked.position) : -1;
      const data = drawing.figure.data.flatMap((trace) => {
        if (trace.name === "unflagged") return filled(trace, drawing, 0, cut);
        if (trace.name === "flagged") return filled(trace, drawing, cut, Infinity);
        if (trace.name === "picked" && ringed >= 0) return { ...trace, x: [drawing.x[ringed]], y: [drawing.y[ringed]] };
        return { ...trace };
      });
      // Plotly writes its own selection into the layout that it is given, so a fresh copy clears it.
      return { data, layout: structuredClone(drawing.figure.layout) };
    },

    // Only the outline is sent: the server decides who is inside, drawn or not.
    lasso(selected, drawing) {
      const outline = selected?.lassoPoints;
      if (!outline || outline.x.length < 3) return;
      const span = (values) => Math.max(...values) - Math.min(...values);
      if (Math.max(span(outline.x), span(outline.y)) < SLIPPED_CLICK * drawing.radius) return;
      dash.set_props("map-lasso", { data: outline.x.map((x, i) => [x, outline.y[i]]) });
    },

    closePerson(_cohort, personShown) {
      if (personShown) dash.set_props("person", { is_open: false });
    },

    flag(risk, threshold) {
      if (!threshold) throw dash.PreventUpdate;
      const { at, text } = threshold;
      return risk >= at ? [`Flagged at ${text}`, "flag flag-on"] : [`Not flagged at ${text}`, "flag"];
    },

    pick(clicked) {
      const position = clicked?.points[0]?.customdata;
      if (position === undefined) return;
      dash.set_props("picked-person", { data: { position, at: Date.now() } });
      // Otherwise a second click on the same dot would be no change.
      dash.set_props("map-graph", { clickData: null });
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
