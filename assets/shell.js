// The frame round every page: late answers, word of a lost connection, and what keyboards and screen readers need.
(() => {
  const dash = (window.dash_clientside = window.dash_clientside || {});

  // Dash drops the outputs of an answer that a later one has overtaken, but would still apply its set_props.
  const answered = new Map();
  let sent = 0;
  function overtaken(body, turn) {
    const { output, outputs = [] } = JSON.parse(body);
    if (outputs.length === 0) return false; // an action, of which every one counts
    const callback = JSON.stringify([output, outputs]);
    answered.set(callback, Math.max(turn, answered.get(callback) ?? 0));
    return turn < answered.get(callback);
  }

  // Dash says nothing of a request that fails, and leaves the button that made it disabled.
  const send = window.fetch;
  window.fetch = async (address, options) => {
    if (!String(address).includes("_dash-update-component")) return send(address, options);
    const [turn, nothing] = [++sent, new Response(null, { status: 204 })];
    const whole = (answer) => answer.clone().arrayBuffer().then(() => answer);
    const answer = await send(address, options).then(whole).catch(() => null);
    if (answer && answer.status < 502) return overtaken(options.body, turn) ? nothing : answer;
    const children = "Riskmap cannot reach its server, so your last step may not have been saved. Try it again, or reload.";
    dash.set_props("notice", { children, is_open: true });
    return nothing;
  };

  let button;
  document.addEventListener("focusin", ({ target }) => {
    if (!target.closest("[role=dialog]")) button = target.matches("main button[id]") ? target : undefined;
  });

  // A drawer that a stray click must not close ignores Escape too. In a box, Escape may only mean its pop-up.
  document.addEventListener("keydown", ({ key, target }) => {
    if (key === "Escape" && !target.matches(".form-control")) target.closest(".entry")?.querySelector(".btn-close").click();
  });

  const mender = new MutationObserver(() => {
    // A drawer takes no name from Python.
    for (const drawer of document.querySelectorAll(".offcanvas:not([aria-labelledby])")) {
      const title = drawer.querySelector(".offcanvas-title");
      if (title) drawer.setAttribute("aria-labelledby", (title.id = `${drawer.id}-title`));
    }
    // Dash's own tab stop is a box that screen readers are told to ignore. base.css takes that away.
    // Its name for the button hides the label, and puts the words in another order than they are shown.
    for (const opener of document.querySelectorAll("button.dash-dropdown:is([tabindex='-1'], [aria-labelledby])")) {
      opener.tabIndex = 0;
      opener.removeAttribute("aria-labelledby");
    }
    // The keyboard loses its place when a button is disabled while it saves, or a list is drawn again.
    if (document.activeElement === document.body || document.activeElement.disabled) {
      const twin = button?.isConnected === false ? document.getElementById(button.id) : null;
      (document.querySelector(".entry.show") ?? twin)?.focus({ preventScroll: true });
    }
  });

  dash.shell = {
    opened(title) {
      if (title) document.title = `${title} · Riskmap`;
      mender.observe(document.body, { childList: true, subtree: true });
    },

    skip: () => document.getElementById("content").focus(),
  };
})();
