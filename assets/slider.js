// The threshold slider. See app/slider.py. Frames are written straight into empty elements, since a Dash
// output for each would take longer than the screen's next refresh.
(() => {
  const dash = (window.dash_clientside = window.dash_clientside || {});
  const CELLS = ["tp", "fn", "fp", "tn"];
  const DOTS = { down: 20, pitch: 20, reach: [0.42, 0.34, 0.33, 0.24] };
  let ladder, exact, kept, stop;
  let loaded = {};

  // Cases are discs and the others squares; the flagged are solid and the rest hollow. Only changes are drawn.
  function drawThousand(canvas, counts) {
    const pen = canvas.getContext("2d");
    const { pitch, down, reach } = DOTS;
    canvas.colours ??= CELLS.map((cell) => getComputedStyle(canvas).getPropertyValue(`--${cell}`));
    const dots = counts.flatMap((count, kind) => Array(count).fill(kind));
    for (let k = 0; k < 1000; k++) {
      const kind = dots[k];
      if (kind === canvas.dots?.[k]) continue;
      const [x, y, r] = [pitch * (Math.floor(k / down) + 0.5), pitch * ((k % down) + 0.5), pitch * reach[kind]];
      pen.clearRect(x - pitch / 2, y - pitch / 2, pitch, pitch);
      if (kind === undefined) continue;
      pen.beginPath();
      kind < 2 ? pen.arc(x, y, r, 0, 2 * Math.PI) : pen.rect(x - r, y - r, 2 * r, 2 * r);
      pen.lineWidth = 2.5;
      pen.fillStyle = pen.strokeStyle = canvas.colours[kind];
      kind % 2 ? pen.stroke() : pen.fill();
    }
    canvas.dots = dots;
  }

  // Changing a text node, rather than replacing it, spares the browser from matching styles again.
  function write(element, text) {
    if (!element.firstChild) element.textContent = text;
    else if (element.firstChild.data !== text) element.firstChild.data = text;
  }

  const painters = {
    text: write,
    // Percentages from the left and the bottom, or nothing if the point is off the chart.
    point: (element, at) => (element.style.cssText = at ? `--x:${at[0]}%;--y:${at[1]}%` : "display:none"),
    // A rate and its interval in words, which also place their bar.
    rate(element, text) {
      const [value, range = ""] = text.split("|");
      const [at, low, high] = `${value} ${range}`.match(/[\d.]+/g) ?? [];
      write(element.children[0], value);
      write(element.children[1], range);
      element.style.cssText = range && `--at:${at}%;--low:${low}%;--high:${high}%`;
      element.dataset.known = Boolean(range);
    },
    thousand: drawThousand,
  };

  function paint() {
    for (const frames of Object.values(loaded)) {
      // The frame of a new exact threshold may still be on its way.
      if (stop === ladder.stops.length && frames.exact !== exact.at) continue;
      frames.stops[stop]?.forEach((value, k) => {
        const [name, way = "text"] = frames.slots[k].split(":").reverse();
        const element = document.getElementById(`threshold-${name}`);
        if (element) painters[way](element, value);
      });
    }
  }

  // The slider's value is a position among the stops, which would mean nothing when read aloud.
  function nameThumb(tries = 100) {
    const thumb = document.querySelector("#threshold-slider [role=slider]");
    if (!thumb) return tries && setTimeout(nameThumb, 50, tries - 1);
    thumb.setAttribute("aria-label", "Flag people from this risk up");
    thumb.setAttribute("aria-valuetext", (ladder.stops[stop] ?? exact).text);
  }

  function follow(position) {
    const before = stop;
    stop = kept.isExact && position === kept.position ? ladder.stops.length : position;
    const { at, text, why = "" } = ladder.stops[stop] ?? exact;
    loaded.slider = { slots: ["at", "why"], stops: { [stop]: [text, why] }, exact: exact?.at };
    paint();
    nameThumb();
    if (ladder.followed && stop !== before) dash.set_props("threshold-stop", { data: { stop, at, text } });
    return at;
  }

  // A callback on the slider's drag_value would spend 30 ms in Dash's queue at every move.
  const thumbWatcher = new MutationObserver((changes) => {
    const thumb = changes.findLast(({ target }) => target.closest("#threshold-slider"))?.target;
    if (thumb) follow(Number(thumb.getAttribute("aria-valuenow")));
  });

  dash.slider = {
    // Where the slider stands is kept for the browser's tab, so that every page shows the same threshold.
    settle(position, _resets, exacts, given, before) {
      const place = `threshold-${given.model}`;
      const cause = dash.callback_context.triggered_id;
      [ladder, exact] = [given, exacts?.[given.model]];
      kept = JSON.parse(sessionStorage.getItem(place)) ?? { position: ladder.start };
      if (before == null) [loaded, stop] = [{}, undefined];
      thumbWatcher.observe(document.body, { subtree: true, attributeFilter: ["aria-valuenow"] });
      if (exact && exact.id !== kept.id) kept = { id: exact.id, position: exact.position, isExact: true };
      else if (cause === "threshold-reset") kept = { id: kept.id, position: ladder.start };
      else if (cause === "threshold-slider" && position !== kept.position) kept = { id: kept.id, position };
      kept.isExact &&= Boolean(exact);
      sessionStorage.setItem(place, JSON.stringify(kept));
      const at = follow(kept.position);
      return [kept.position === position ? dash.no_update : kept.position, at];
    },

    load(frames) {
      if (!frames) return;
      loaded[dash.callback_context.inputs_list[0].id.name] = frames;
      paint();
      // Elements that came with the frames may not be on the page yet.
      requestAnimationFrame(paint);
    },
  };
})();
