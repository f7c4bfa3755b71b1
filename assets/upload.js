// Sends a file in parts, so that neither the browser nor the server ever holds it whole.
(() => {
  const dash = (window.dash_clientside = window.dash_clientside || {});
  const PART_BYTES = 8 * 2 ** 20;
  let sending = null;

  const target = () => document.querySelector("[data-upload]");
  const chooser = () => document.getElementById("upload-file");

  async function ask(method, query, body, signal) {
    const response = await fetch(`upload?${new URLSearchParams(query)}`, { method, body, signal });
    const answer = await response.json().catch(() => ({}));
    if (!response.ok) throw new Error(answer.message ?? `The server refused the file (${response.status}).`);
    return answer;
  }

  function show(text, share = null) {
    if (!target()) return;
    dash.set_props("upload-status", { children: share === null ? "" : text });
    dash.set_props("upload-error", { children: share === null ? text : "" });
    dash.set_props("upload-bar", { value: String(share ?? 0) });
    dash.set_props("upload-sending", { hidden: share === null });
  }

  async function send(file) {
    if (!file || sending || !target()) return;
    const { upload, into, holds } = target().dataset;
    const { signal } = (sending = new AbortController());
    let place;
    try {
      place = await ask("POST", {}, JSON.stringify({ name: file.name, size: file.size, upload, into, holds }));
      for (let offset = 0; offset < file.size; offset += PART_BYTES) {
        show(`Sending ${file.name}`, offset / file.size);
        await ask("PUT", { ...place, offset }, file.slice(offset, offset + PART_BYTES), signal);
      }
      show("");
      if (upload) dash.set_props("import-edited", { data: place.file });
      else if (target()) dash.set_props("url", { pathname: new URL("import", location).pathname, search: `?upload=${place.upload}` });
    } catch (error) {
      const lost = error instanceof TypeError ? `${file.name} could not be sent. Choose it again.` : error.message;
      show(signal.aborted ? "" : lost);
      if (place) await ask("DELETE", place).catch(() => {});
    } finally {
      sending = null;
    }
  }

  document.addEventListener("click", (event) => {
    if (event.target.closest("[data-choose-file]")) chooser().click();
    if (event.target.closest("#upload-cancel")) sending?.abort();
  });
  document.addEventListener("change", (event) => {
    if (event.target !== chooser()) return;
    send(chooser().files[0]);
    chooser().value = ""; // or choosing the same file again would be no change
  });
  for (const kind of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(kind, (event) => {
      if (!target() || !event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      target().classList.toggle("dragging", kind === "dragover");
      if (kind !== "drop") return;
      if (event.dataTransfer.files.length > 1) show("Drop one file at a time. Others can be joined to it at review.");
      else send(event.dataTransfer.files[0]);
    });
  }

  // Dash holds this back until an edit that is still on its way has been answered.
  const SAME_GESTURE_MS = 1500;
  let refusedAt = 0;
  dash.upload = {
    afterEdits(clicks, edited) {
      const causes = dash.callback_context.triggered.map((cause) => cause.prop_id);
      if (causes.includes("import-edited.data")) refusedAt = edited?.startsWith("refused") ? Date.now() : 0;
      const goes = clicks && causes.includes("import-open.n_clicks") && Date.now() - refusedAt > SAME_GESTURE_MS;
      return goes ? clicks : dash.no_update;
    },
  };
})();
