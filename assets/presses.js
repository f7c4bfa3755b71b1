// Passes a button's id to the store that bears the name of its type. See app/presses.py.
(() => {
  const dash = (window.dash_clientside = window.dash_clientside || {});
  const DOUBLE_CLICK_MS = 450;
  let last = {};

  dash.presses = {
    once(clicks) {
      if (!clicks) return;
      const id = dash.callback_context.triggered_id;
      // A button drawn for the next cohort is in the same place.
      const now = { place: JSON.stringify({ ...id, cohort: null }), at: Date.now() };
      if (now.place !== last.place || now.at - last.at > DOUBLE_CLICK_MS) {
        dash.set_props(id.type, { data: { ...id, at: now.at } });
      }
      last = now;
    },
  };
})();
