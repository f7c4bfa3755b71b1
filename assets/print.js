// A call sheet that was opened to be printed asks for that at once. Dash loads this too, without the mark.
if (document.currentScript.hasAttribute("data-print")) addEventListener("load", () => print());
