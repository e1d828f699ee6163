// The incident view: clicks and selections become criteria, which are checked as they change.

import { act, all, keys, one, post, say } from "./page.js";

const PAUSE_MS = 150;
const TURN_MARGIN = 16;
const form = one("#decision");
let pause;
let newest = 0;
let cutTurn = 0;

const element = (tag, properties) => Object.assign(document.createElement(tag), properties);

async function check() {
  const asked = ++newest;
  const answer = await post(form.dataset.check, new FormData(form));
  if (asked !== newest) return;
  if (answer.error) {
    return one("#verdict").replaceChildren(element("p", { className: "banner bad text", textContent: answer.error }));
  }
  one("#verdict").innerHTML = answer.html;
  cutTurn = answer.turn ?? Number(new FormData(form).get("failed_turn"));
  for (const turn of all(".turn")) turn.classList.toggle("last", cutTurn > 0 && Number(turn.dataset.turn) === cutTurn);
  for (const step of all("[data-step]")) step.classList.toggle("breaks", answer.steps.includes(Number(step.dataset.step)));
}

function checkSoon() {
  clearTimeout(pause);
  pause = setTimeout(check, PAUSE_MS);
}

async function fetchText(address) {
  const response = await fetch(address);
  if (!response.ok) throw new Error(response.statusText);
  return response.text();
}

async function addCard(choice) {
  one("#cards").insertAdjacentHTML("beforeend", await fetchText(`${form.dataset.cards}&${new URLSearchParams(choice)}`));
  one("#cards").lastElementChild.scrollIntoView({ block: "nearest" });
  check();
}

// Choosing the chosen turn again leaves the choice to casemill.
function chooseTurn(turn) {
  const radio = turn?.querySelector("[name=failed_turn]");
  if (!radio) return;
  radio.checked = !radio.checked;
  check();
}

function moveTurn(step) {
  const turn = one(`.turn[data-turn="${(Number(new FormData(form).get("failed_turn")) || cutTurn) + step}"]`);
  chooseTurn(turn);
  turn?.scrollIntoView({ block: "nearest" });
}

function scrollByTurn(step) {
  const edge = one(".top").offsetHeight + TURN_MARGIN;
  const ahead = all(".turn").filter((turn) => (turn.getBoundingClientRect().top - edge) * step > 2);
  ahead.at(step > 0 ? 0 : -1)?.scrollIntoView();
}

function selectedText() {
  const selection = getSelection();
  return selection.anchorNode?.parentElement?.closest("[data-shows-text]") ? selection.toString().trim() : "";
}

function placeSelectionTools() {
  const tools = one("#selection");
  tools.hidden = !selectedText();
  if (tools.hidden) return;
  const box = getSelection().getRangeAt(0).getBoundingClientRect();
  tools.style.left = `${Math.max(8, Math.min(box.left, innerWidth - tools.offsetWidth - 8))}px`;
  tools.style.top = `${Math.min(box.bottom + 8, innerHeight - tools.offsetHeight - 8)}px`;
}

// Only what shows the incident's text is replaced, so that the criteria typed so far stay.
async function showTextAgain() {
  const turn = new FormData(form).get("failed_turn");
  const fresh = new DOMParser().parseFromString(await fetchText(location.href), "text/html");
  const parts = fresh.querySelectorAll("[data-shows-text]");
  all("[data-shows-text]").forEach((part, place) => part.replaceChildren(...parts[place].childNodes));
  for (const radio of all("[name=failed_turn]")) radio.checked = radio.value === turn;
  check();
}

function useSelection(button) {
  const text = selectedText();
  if (!text) return;
  getSelection().removeAllRanges();
  if (button.dataset.hide) return act(button.dataset.hide, { text }, showTextAgain);
  const field = form.elements[button.dataset.phrase];
  field.value = `${field.value.trim()}\n${text.replace(/\s+/g, " ")}`.trim();
  check();
}

function addSlice(input) {
  if (!input.value.includes(":")) return;
  const chip = element("label", { className: "chip" });
  chip.append(element("input", { type: "checkbox", name: "slices", value: input.value, checked: true }), input.value);
  input.before(chip);
  input.value = "";
}

function onClick({ target }) {
  const button = target.closest("button");
  if (button?.dataset.call) addCard({ field: button.dataset.card, call: button.dataset.call });
  else if (button?.closest("#selection")) useSelection(button);
  else if (button?.matches("[data-remove]")) {
    button.closest(".card").remove();
    check();
  } else if (target.closest(".said.user") && !target.closest(".wrong") && !selectedText()) chooseTurn(target.closest(".turn"));
}

function onChange({ target }) {
  if (target.matches("select[data-card]") && target.value) {
    addCard({ field: target.dataset.card, name: target.value });
    target.value = "";
    target.blur();
  } else if (target.id === "new-slice") addSlice(target);
  else if (target.matches(".extra:last-child input") && target.value) {
    const row = target.closest(".extra");
    row.after(row.cloneNode(true));
    for (const field of row.nextElementSibling.querySelectorAll("input:not([type]), textarea")) field.value = "";
  }
}

if (form) {
  Object.assign(keys, { j: () => scrollByTurn(1), k: () => scrollByTurn(-1), "[": () => moveTurn(-1), "]": () => moveTurn(1) });
  document.addEventListener("click", onClick);
  document.addEventListener("change", onChange);
  document.addEventListener("input", checkSoon);
  document.addEventListener("selectionchange", placeSelectionTools);
  document.addEventListener("scroll", placeSelectionTools, true);
  document.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && !event.repeat) one("#promote").click();
  });
  one("#selection").addEventListener("mousedown", (event) => event.preventDefault());
  addEventListener("unhandledrejection", () => say(document.body.dataset.offline, { bad: true }));
  await check();
  one(".breaks")?.scrollIntoView({ block: "nearest" });
}
