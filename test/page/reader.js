// Reads a page as a user would: through its controls, keys and tables. It runs inside the browser.
(() => {
  const one = (selector) => document.querySelector(selector);
  const all = (selector) => [...document.querySelectorAll(selector)];
  const choose = (selector, value) => {
    one(selector).value = value;
    one(selector).dispatchEvent(new Event("change"));
  };
  const press = (key) => one("#flame").dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
  const rowOf = (row) => ({
    name: row.querySelector(".name").textContent,
    whole: row.querySelector(".name").title,
    object: row.querySelector(".object")?.textContent,
    figures: [...row.querySelectorAll(".figure")].map((cell) => cell.textContent),
    amounts: [...row.querySelectorAll(".amount")].map((amount) => Number(amount.title.split(" ")[0].replaceAll(",", ""))),
  });
  const tableOf = (selector) => ({ rows: all(`${selector} tbody tr`).map(rowOf), rests: all(`${selector} tfoot tr`).map(rowOf) });
  const view = () => ({
    status: one("#status").textContent,
    scroll: Math.round(one("#flame").scrollTop),
    height: one("#extent").style.height,
    details: one("#details").textContent,
    controls: all("select").map((select) => select.value),
  });

  /** The status line of each frame in the graph's first row. */
  function firstRow() {
    const found = [];
    for (press("ArrowDown"); found.at(-1) !== view().status; press("ArrowRight")) found.push(view().status);
    return found;
  }

  function read(event, scope, nrChosen) {
    if (one("#event").value !== String(event)) choose("#event", event);
    choose("#scope", scope);
    const found = { table: tableOf("#rows"), calls: [], firstRows: {} };
    for (const direction of ["down", "up"]) {
      choose("#direction", direction);
      found.firstRows[direction] = firstRow();
    }
    // The hottest by Self, and then by Total.
    const sortButton = (text) => all("#rows th button").find((button) => button.textContent.startsWith(text));
    for (const next of ["Total", "Self"]) {
      for (let index = 0; index < Math.min(nrChosen, all("#rows tbody tr").length); index++) {
        all("#rows tbody tr")[index].click();
        found.calls.push({ ...rowOf(all("#rows tbody tr")[index]), callers: tableOf(".callers"), callees: tableOf(".callees") });
        press("Escape");
      }
      sortButton(next).click();
    }
    return found;
  }

  function zoomDeep(direction) {
    choose("#direction", direction);
    for (let depth = 0; depth < 12; depth++) press("ArrowDown");
    press("Enter");
    return location.hash;
  }

  /** The group and the text of each scope that can be chosen. */
  const scopes = () => all("#scope option:enabled").map((option) => [option.parentElement.label ?? "", option.text]);

  /** A status line has only the short name. */
  function wholeNames() {
    const { names, shortNames } = JSON.parse(one("#data").textContent);
    return shortNames.flatMap((short, id) => (short ? [[short, names[id]]] : []));
  }

  window.reader = { read, scopes, wholeNames, zoomDeep, view, tableOf, choose, options: (selector) => all(`${selector} option:enabled`).map((option) => option.text) };
})()
