// The threshold slider. See app/slider.py. Frames are written straight into empty elements, since a Dash
// output for each would take longer than the screen's next refresh.
(() => {
  const dash = (window.dash_clientside = window.dash_clientside || {});
  const DOTS = { across: 50, down: 20, pitch: 20 };
  let ladder, exact, kept, stop;
  let loaded = {};

  // Cases are discs and the others squares; the flagged are solid and the rest hollow.
  function drawThousand(canvas, counts) {
    const pen = canvas.getContext("2d");
    const colours = getComputedStyle(canvas);
    const { pitch, down } = DOTS;
    pen.clearRect(0, 0, canvas.width, canvas.height);
    pen.lineWidth = 2.5;
    let drawn = 0;
    ["tp", "fn", "fp", "tn"].forEach((cell, k) => {
      pen.beginPath();
      for (const end = drawn + counts[k]; drawn < end; drawn++) {
        const [x, y] = [pitch * (Math.floor(drawn / down) + 0.5), pitch * ((drawn % down) + 0.5)];
        const reach = pitch * [0.42, 0.34, 0.33, 0.24][k];
        if (k < 2) {
          pen.moveTo(x + reach, y);
          pen.arc(x, y, reach, 0, 2 * Math.PI);
        } else pen.rect(x - reach, y - reach, 2 * reach, 2 * reach);
      }
      pen.fillStyle = pen.strokeStyle = colours.getPropertyValue(`--${cell}`);
      k % 2 ? pen.stroke() : pen.fill();
    });
  }

  const painters = {
    text: (element, text) => element.textContent === text || (element.textContent = text),
    // Percentages from the left and the bottom, or nothing if the point is off the chart.
    point: (element, at) => (element.style.cssText = at ? `--x:${at[0]}%;--y:${at[1]}%` : "display:none"),
    // A rate and its interval in words, which also place their bar.
    rate(element, text) {
      const [value, range = ""] = text.split("|");
      const [at, low, high] = `${value} ${range}`.match(/[\d.]+/g) ?? [];
      element.children[0].textContent = value;
      element.children[1].textContent = range;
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

  dash.slider = {
    // Where the slider stands is kept for the browser's tab, so that every page shows the same threshold.
    settle(position, _resets, exacts, given, before) {
      const place = `threshold-${given.model}`;
      const cause = dash.callback_context.triggered_id;
      [ladder, exact] = [given, exacts?.[given.model]];
      kept = JSON.parse(sessionStorage.getItem(place)) ?? { position: ladder.suggested };
      if (before == null) loaded = {};
      if (exact && exact.id !== kept.id) kept = { id: exact.id, position: exact.position, isExact: true };
      else if (cause === "threshold-reset") kept = { id: kept.id, position: ladder.suggested };
      else if (cause === "threshold-slider" && position !== kept.position) kept = { id: kept.id, position };
      kept.isExact &&= Boolean(exact);
      sessionStorage.setItem(place, JSON.stringify(kept));
      const { at } = kept.isExact ? exact : ladder.stops[kept.position];
      return [kept.position === position ? dash.no_update : kept.position, at];
    },

    drag(dragged, settled) {
      if (settled == null) return dash.no_update;
      const justSettled = dash.callback_context.triggered.some(({ prop_id }) => prop_id.includes("settled"));
      const position = justSettled ? kept.position : (dragged ?? kept.position);
      stop = kept.isExact && position === kept.position ? ladder.stops.length : position;
      const { at, text, why = "" } = ladder.stops[stop] ?? exact;
      loaded.slider = { slots: ["at", "why"], stops: { [stop]: [text, why] }, exact: exact?.at };
      paint();
      nameThumb();
      return { stop, at, text };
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
