// The patient page.
(() => {
  const dash = (window.dash_clientside = window.dash_clientside || {});
  const TYPING_MS = 300;

  dash.patient = {
    // Dash drops a call that a later one overtakes. A box's own debounce would fire after a reset, and undo it.
    async typed() {
      const boxes = dash.callback_context.inputs_list[0].map(({ id, value }) => [id.slot, String(value ?? "")]);
      if (document.activeElement?.matches(".dials input")) await new Promise((done) => setTimeout(done, TYPING_MS));
      return boxes;
    },

    // The pressed button is about to be drawn again, which would lose the focus.
    tryIt({ slot, typed }) {
      document.getElementById("whatif-changes").focus({ preventScroll: true });
      dash.set_props({ type: "whatif-value", slot }, { value: typed });
    },

    opened() {
      window.scrollTo({ top: 0, behavior: "instant" });
      requestAnimationFrame(() => document.querySelector(".sheet")?.focus({ preventScroll: true }));
      return "";
    },

    print(clicks) {
      if (clicks) window.print();
    },
  };
})();
