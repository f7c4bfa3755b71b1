// The Threshold and Models pages.
(() => {
  const dash = (window.dash_clientside = window.dash_clientside || {});

  dash.workbench = {
    showForm: (way) => dash.callback_context.outputs_list.map(({ id }) => id.way !== way),

    showTree(pressed) {
      dash.set_props("tree-of", { value: pressed.trial });
      document.querySelector(".tree-panel").scrollIntoView({ behavior: "smooth" });
    },
  };
})();
