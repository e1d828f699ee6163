// What every view shares: keys, posting, messages and undo.

export const one = (selector) => document.querySelector(selector);
export const all = (selector) => [...document.querySelectorAll(selector)];

const remembered = (key, fallback) => JSON.parse(sessionStorage.getItem(key)) ?? fallback;
const remember = (key, value) => sessionStorage.setItem(key, JSON.stringify(value));

export function say(text, { bad = false, undoable = false } = {}) {
  one("#toast span").textContent = text;
  one("#toast").classList.toggle("bad", bad);
  one("#undo").hidden = !undoable;
  one("#toast").hidden = false;
}

export async function post(address, fields) {
  const body = new URLSearchParams(fields);
  body.set("reviewer", one("#reviewer").value);
  try {
    return await (await fetch(address, { method: "POST", body })).json();
  } catch {
    return { error: document.body.dataset.offline };
  }
}

let busy = false;

// Posts a change, then goes where the server says. With `stay`, that function updates the page instead.
export async function act(address, fields, stay) {
  if (busy) return;
  busy = true;
  const answer = await post(address, fields);
  busy = !answer.error && !stay;
  if (answer.error) return say(answer.error, { bad: true });
  if (answer.undo) remember("undo", [...remembered("undo", []), answer.undo]);
  if (stay) {
    await stay();
    return say(answer.said, { undoable: true });
  }
  remember("said", answer);
  if (answer.go) location.assign(answer.go);
  else location.reload();
}

function undo() {
  if (busy) return;
  const stack = remembered("undo", []);
  const last = stack.pop();
  remember("undo", stack);
  if (last) act(last, {});
}

function moveInList(step) {
  const rows = all("a.row");
  rows[Math.max(0, Math.min(rows.length - 1, rows.indexOf(document.activeElement) + step))]?.focus();
}

export const keys = { j: () => moveInList(1), k: () => moveInList(-1) };
const isField = (element) => element.matches("textarea, select, input:not([type=radio], [type=checkbox])");

document.addEventListener("keydown", (event) => {
  if (event.isComposing || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "Escape") return event.target.blur();
  if (isField(event.target)) return;
  const key = event.key.toLowerCase();
  if (keys[key]) return keys[key]();
  const target = all("[data-key]").find((each) => each.dataset.key === key);
  // A key held down must not decide on one incident after another.
  if (!target || event.repeat) return;
  event.preventDefault();
  if (isField(target)) target.focus();
  else target.click();
});

document.addEventListener("submit", (event) => {
  if (!event.target.matches("[data-post]")) return;
  event.preventDefault();
  act(event.submitter.formAction, new FormData(event.target, event.submitter));
});

for (const select of all("select[data-submit]")) select.addEventListener("change", () => select.form.submit());
one("#undo").addEventListener("click", undo);
one("#dismiss").addEventListener("click", () => (one("#toast").hidden = true));
one("[data-language]").addEventListener("click", (event) => {
  document.cookie = `casemill-language=${event.target.dataset.language}; max-age=31536000; samesite=strict`;
  location.reload();
});

one("#reviewer").value = localStorage.getItem("reviewer") || one("#reviewer").value;
one("#reviewer").addEventListener("input", (event) => localStorage.setItem("reviewer", event.target.value));

const last = remembered("said", null);
remember("said", null);
if (last) say(last.said, { undoable: Boolean(last.undo) });
// The Back button may bring back this very script, in the middle of an action.
addEventListener("pageshow", (event) => event.persisted && location.reload());
