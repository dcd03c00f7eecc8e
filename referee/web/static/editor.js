"use strict";

// The text area for a bot's code: indenting, and a draft that lasts as long as the tab.
(() => {
  const INDENT = "    ";
  const editor = document.querySelector("textarea.code");
  if (!editor) return;
  const key = `draft ${editor.dataset.draft}`;
  const save = () => sessionStorage.setItem(key, editor.value);
  // This keeps the browser's own undo, which setting the value would not.
  const type = (text) => document.execCommand("insertText", false, text);
  let mayLeave = false;

  function shiftLines(change) {
    const start = editor.value.slice(0, editor.selectionStart).lastIndexOf("\n") + 1;
    const end = `${editor.value}\n`.indexOf("\n", Math.max(editor.selectionEnd - 1, editor.selectionStart));
    const text = editor.value.slice(start, end).split("\n").map(change).join("\n");
    const hadSelection = editor.selectionStart < editor.selectionEnd;
    editor.setSelectionRange(start, end);
    type(text);
    if (hadSelection) editor.setSelectionRange(start, start + text.length);
  }

  editor.addEventListener("keydown", (event) => {
    const line = editor.value.slice(0, editor.selectionStart).split("\n").at(-1);
    const isIndenting = event.key === "Tab" && !mayLeave;
    mayLeave = event.key === "Escape" || (mayLeave && event.key === "Shift");
    if (isIndenting && event.shiftKey) shiftLines((each) => each.replace(/^ {1,4}/, ""));
    else if (isIndenting && editor.selectionStart < editor.selectionEnd) shiftLines((each) => INDENT + each);
    else if (isIndenting) type(INDENT);
    else if (event.key === "Enter" && !event.isComposing) type(`\n${line.match(/^ */)[0]}${/[:{]\s*$/.test(line) ? INDENT : ""}`);
    else return;
    event.preventDefault();
  });

  if (!("given" in editor.dataset)) editor.value = sessionStorage.getItem(key) ?? editor.value;
  editor.addEventListener("input", save);
  editor.form.addEventListener("submit", save);
  const hint = "Tab indents. To leave the editor, press Esc and then Tab.";
  editor.after(Object.assign(document.createElement("small"), { textContent: hint }));
})();
