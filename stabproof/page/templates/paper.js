const findings = [...document.querySelectorAll(".finding")];
let current = -1;

function closeDetails() {
  document.querySelector(":popover-open")?.hidePopover();
}

function move(by) {
  if (!findings.length) return;
  current = (Math.max(current, by < 0 ? 0 : -1) + by + findings.length) % findings.length;
  const mark = document.getElementById(findings[current].dataset.step);
  const target = mark ?? findings[current];
  closeDetails();
  target.scrollIntoView({block: "start", inline: "nearest"});
  target.focus({preventScroll: true});
  mark?.popoverTargetElement.showPopover();
  document.getElementById("position").textContent = `finding ${current + 1} of ${findings.length}`;
}

document.getElementById("next")?.addEventListener("click", () => move(1));
document.getElementById("previous")?.addEventListener("click", () => move(-1));
addEventListener("hashchange", closeDetails);
addEventListener("keydown", event => {
  const by = {n: 1, j: 1, p: -1, k: -1}[event.key];
  if (by && !event.ctrlKey && !event.metaKey && !event.altKey) move(by);
});
