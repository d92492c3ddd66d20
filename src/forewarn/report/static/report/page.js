/* The standalone report's list. Only the rows in sight are built, so a class of any size answers at once. */
(() => {
  const { html, svg, text, muted, percent, points, sentence, count, studentAt, sparkline, studentView } = Forewarn;
  const $ = (id) => document.getElementById(id);
  const { about, students } = JSON.parse($("data").textContent);
  const FIRST_ROWS = 12, MORE_ROWS = 100, MOST_PRINTED = Number($("students").dataset.mostPrinted);

  const everyone = [...students.student.keys()];
  const compared = about.week_before !== null;
  const working = (row) => !students.check_enrolment[row];
  const listed = (row) => students.flagged[row];
  const isNew = (row) => compared && listed(row) && !students.was_flagged[row];
  const isOff = (row) => students.was_flagged[row] && !students.flagged[row] && working(row);
  const KEY = `Risk is the chance of failing ${about.outcome}${compared ? `; change is in points since week ${about.week_before}` : ""}. The trend is standing in the class, with the average dotted.`;
  const GROUPS = {
    listed: { name: "On the list", holds: listed, about: KEY },
    fresh: { name: "New", holds: isNew, about: `On the list now, and not in week ${about.week_before}.` },
    off: { name: "Off the list", holds: isOff, about: `On the list in week ${about.week_before}, and no longer.` },
    absent: { name: "Check enrolment", holds: (row) => !working(row), about: "No marks for any quiz so far. They may have left, or be recorded under another id." },
    everyone: { name: "Everyone", holds: () => true, about: KEY },
  };
  const offered = Object.keys(GROUPS).filter((key) => key === "listed" || key === "everyone" || everyone.some(GROUPS[key].holds));
  const view = { group: everyone.some(listed) ? "listed" : "everyone", sort: "risk", descending: true, limit: FIRST_ROWS };
  let matching = everyone, rows = [], opened = 0;

  /* Finding and sorting */

  const nameOf = (row) => students.name[row] ?? students.student[row];
  // Unicode has no way to take the stroke off these letters, or to part those that are joined.
  const PLAIN = { ł: "l", ø: "o", đ: "d", ð: "d", ħ: "h", ŧ: "t", ı: "i", ə: "e", ŋ: "n", ß: "ss", æ: "ae", œ: "oe", þ: "th", ς: "σ" };
  /** The words of a name or a search come without case, accents, apostrophes or other punctuation. */
  const wordsOf = (typed) =>
    typed.split(/[\s,、，・]+/)
      .map((word) => word.normalize("NFKD").toLowerCase().replace(/[^\p{L}\p{N}]|[ʹ-ʿ]/gu, "").replace(/[^ -~]/gu, (letter) => PLAIN[letter] ?? letter))
      .filter(Boolean);
  /** A name may be typed with no spaces, and with the family name first or last. */
  function spellings(row) {
    const words = wordsOf(students.name[row] ?? "");
    return [words.join(""), words.reverse().join(""), wordsOf(students.student[row]).join("")].join(" ");
  }
  let searchable, filtered;
  function filter() {
    const words = wordsOf($("search").value), section = $("section").value;
    if (words.length) searchable ??= everyone.map(spellings);
    matching = everyone.filter((row) =>
      (!section || students.section[row] === section) && words.every((word) => searchable[row].includes(word)));
    filtered = section;
    update();
  }

  const collator = new Intl.Collator(undefined, { numeric: true });
  const ORDERS = {
    student: (a, b) => collator.compare(nameOf(a), nameOf(b)),
    risk: (a, b) => b - a,
    change: (a, b) => (students.change[a] ?? 0) - (students.change[b] ?? 0),
  };
  const inOrder = (a, b) => ORDERS[view.sort](a, b) * (view.descending ? -1 : 1);

  /* The table */

  const details = (row) => [nameOf(row) !== students.student[row] && students.student[row], students.section[row]].filter(Boolean);
  const joined = (parts) => parts.flatMap((part, at) => (at ? [" · ", part] : [part]));

  function change(value) {
    if (value === null) return "";
    const moved = points(value);
    if (!moved) return html("span", { class: "fw-muted" }, "Same");
    return html("span", { role: "img", "aria-label": `${moved > 0 ? "up" : "down"} ${count(Math.abs(moved), "point")}` }, `${moved > 0 ? "▲" : "▼"} ${Math.abs(moved)}`);
  }

  function tableRow(row, place) {
    const bar = (width) => svg("rect", { width, height: "100%", rx: 4 });
    const badge = isNew(row) ? "New" : view.group === "everyone" && listed(row) ? "On the list" : null;
    return html("tr", { "data-place": place },
      html("th", { scope: "row" },
        html("button", { type: "button" }, text(nameOf(row))),
        badge && html("span", { class: "fw-badge fw-new" }, badge),
        html("span", { class: "fw-muted" }, joined(details(row).map(text)))),
      html("td", { class: "risk" }, html("span", {}, percent(students.risk[row]),
        svg("svg", { class: "fw-bar", "aria-hidden": true }, bar("100%"), bar(`${students.risk[row] * 100}%`)))),
      compared && html("td", { class: "change" }, change(students.change[row])),
      html("td", { class: "trend" }, sparkline(students.trend[row])),
      html("td", { class: "why" }, sentence(students.reason[row])));
  }

  function tableHead(sortable) {
    const column = (key, name) => {
      const sorted = key === view.sort ? { "aria-sort": view.descending ? "descending" : "ascending" } : {};
      return html("th", { scope: "col", class: key, ...sorted }, sortable && key in ORDERS ? html("button", { type: "button", "data-sort": key }, name) : name);
    };
    return html("thead", {}, html("tr", {},
      column("student", "Student"), column("risk", "Risk"), compared && column("change", "Change"), column("trend", "Trend"), column("why", "Why")));
  }

  function update() {
    const searching = $("search").value.trim() !== "";
    rows = matching.filter(GROUPS[view.group].holds);
    const widened = searching && !rows.length && matching.length > 0;
    if (widened) rows = [...matching];
    rows.sort(inOrder);
    for (const button of $("groups").children) {
      button.setAttribute("aria-pressed", button.dataset.group === view.group);
      button.lastChild.textContent = matching.filter(GROUPS[button.dataset.group].holds).length.toLocaleString("en");
    }
    $("about-group").textContent = widened ? "Nobody in this group matches, so these are from the whole class." : GROUPS[view.group].about;
    view.limit = rows.length <= 2 * FIRST_ROWS ? rows.length : FIRST_ROWS;
    $("students").replaceChildren(tableHead(true), html("tbody", {}, rows.slice(0, view.limit).map(tableRow)));
    tally();
  }

  function tally() {
    const all = count(rows.length, "student");
    $("shown").textContent = !rows.length ? "No students to show." : view.limit < rows.length ? `Showing ${view.limit.toLocaleString("en")} of ${all}` : all;
    $("more").hidden = view.limit >= rows.length;
  }

  function showMore() {
    const from = view.limit, body = $("students").tBodies[0];
    view.limit += MORE_ROWS;
    body.append(...rows.slice(from, view.limit).map((row, at) => tableRow(row, from + at)));
    body.rows[from].querySelector("button").focus({ preventScroll: true });
    tally();
  }

  /* One student */

  function open(place) {
    if (place < 0 || place >= rows.length) return;
    opened = place;
    const row = rows[place], email = students.email[row];
    const write = email && html("a", { href: `mailto:${encodeURIComponent(email).replace("%40", "@")}` }, text(email));
    $("student-name").replaceChildren(text(nameOf(row)));
    $("student-details").replaceChildren(...joined([...details(row).map(text), write].filter(Boolean)));
    $("student-view").replaceChildren(...studentView(about, studentAt(students, row)));
    $("previous").setAttribute("aria-disabled", place === 0);
    $("next").setAttribute("aria-disabled", place === rows.length - 1);
    if (!$("student").open) $("student").showModal();
  }

  /* Paper: the open student, or else the chosen section's flagged students and those to check */

  function printedTable(group) {
    const section = $("section").value;
    const chosen = everyone.filter((row) => group.holds(row) && (!section || students.section[row] === section));
    if (!chosen.length) return [];
    const left = chosen.length - MOST_PRINTED;
    const shown = chosen.slice(0, MOST_PRINTED).sort(inOrder);
    return [
      html("table", { class: "students" },
        html("caption", {}, group.name, section && [", ", text(section)], `: ${count(chosen.length, "student")}`),
        tableHead(false), html("tbody", {}, shown.map(tableRow))),
      left > 0 ? muted(`These are the ${MOST_PRINTED} highest risks. For the other ${left.toLocaleString("en")}, print a section at a time or save the forecast as a table.`) : "",
    ];
  }

  $("groups").append(...offered.map((key) => html("button", { type: "button", "data-group": key }, GROUPS[key].name, " ", html("b"))));
  $("groups").addEventListener("click", ({ target }) => {
    view.group = target.closest("button")?.dataset.group ?? view.group;
    update();
  });
  for (const control of [$("search"), $("section")]) {
    control.addEventListener("input", filter);
  }
  $("students").addEventListener("click", ({ target }) => {
    const sort = target.closest("[data-sort]")?.dataset.sort, row = target.closest("[data-place]");
    if (row) open(Number(row.dataset.place));
    if (!sort) return;
    view.descending = sort === view.sort ? !view.descending : sort !== "student";
    view.sort = sort;
    update();
    $("students").querySelector(`[data-sort="${sort}"]`).focus();
  });
  $("more").addEventListener("click", showMore);
  $("previous").addEventListener("click", () => open(opened - 1));
  $("next").addEventListener("click", () => open(opened + 1));
  $("close").addEventListener("click", () => $("student").close());
  $("print").addEventListener("click", () => print());
  addEventListener("beforeprint", () => {
    const parts = $("student").open ? $("student").cloneNode(true).children : [GROUPS.listed, GROUPS.absent].flatMap(printedTable);
    $("paper").replaceChildren(...parts);
  });
  addEventListener("afterprint", () => $("paper").replaceChildren());

  // After Back, a browser puts the chosen section back in its box with no input event.
  addEventListener("pageshow", () => setTimeout(() => $("section").value !== filtered && filter()));

  document.body.classList.add("scripted");
  filter();
})();
