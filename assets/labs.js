// The lab panels page.
(() => {
  const dash = (window.dash_clientside = window.dash_clientside || {});

  dash.labs = {
    // The box is what counts: a slider has steps and ends, and a patient's own result need not keep to them.
    agree(slid, typed) {
      const bySlider = dash.callback_context.triggered_id?.type === "labs-slider";
      if (Number(slid) === typed) return [dash.no_update, dash.no_update];
      return bySlider ? [dash.no_update, Number(slid)] : [typed ?? dash.no_update, dash.no_update];
    },

    // A row stays chosen only while its group is the one that is open.
    opened(picked, rows) {
      if (!rows?.length) return;
      const same = Object.keys(picked?.values ?? {}).sort().join("\n") === rows[0].tests.toSorted().join("\n");
      if (same) window.scrollTo({ top: 0 });
      else dash.set_props("labs-groups", { selectedRows: [] });
    },
  };
})();
