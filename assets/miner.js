// The Rules page.
(() => {
  const dash = (window.dash_clientside = window.dash_clientside || {});

  dash.miner = {
    // On a narrow screen the open rule lies below the list.
    reveal(_when, pressed) {
      if (!pressed) return;
      const panel = document.querySelector(".inspector");
      if (panel.getBoundingClientRect().top > window.innerHeight / 2) panel.scrollIntoView({ block: "nearest" });
    },

    // The button that was pressed is about to go.
    keepFocus() {
      document.getElementById("editor-add").focus();
    },
  };
})();
