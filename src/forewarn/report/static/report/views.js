/* Draws one student's view and the small trend lines. Users' text only ever becomes text nodes. */
"use strict";

const Forewarn = (() => {
  const SVG = "http://www.w3.org/2000/svg";
  const LEVELS = [[2, "Far above"], [1, "Above"], [0, "Average"], [-1, "Below"], [-2, "Far below"]];
  const RESULTS = { NOT_DUE: "Not due", MISSED: "Missed", EXCUSED: "Excused", UNMARKED: "Not marked yet" };

  function fill(node, attributes, children) {
    for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
    node.append(...children.flat().filter((child) => child || child === 0));
    return node;
  }
  const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
  const svg = (tag, attributes = {}, ...children) => fill(document.createElementNS(SVG, tag), attributes, children);
  const text = (words) => html("bdi", {}, words);
  const muted = (...words) => html("p", { class: "fw-muted" }, ...words);

  const percent = (share) => (share > 0 && share < 0.005 ? "<1%" : share < 1 && share >= 0.995 ? ">99%" : `${Math.round(share * 100)}%`);
  const sentence = (words) => words.charAt(0).toUpperCase() + words.slice(1);
  const count = (number, one, many = `${one}s`) => `${number.toLocaleString("en")} ${number === 1 ? one : many}`;
  const points = (change) => Math.round(change * 100);

  /** The page's data holds students as columns. */
  const studentAt = (columns, row) =>
    Object.fromEntries(Object.entries(columns).map(([name, values]) => [name, values[row]]));

  /* Trends */

  function level(ability) {
    if (Math.abs(ability) < 0.5) return "near the class average";
    return `${Math.abs(ability) >= 1.5 ? "far " : ""}${ability > 0 ? "above" : "below"} the class average`;
  }

  function describeTrend(trend) {
    const known = trend.filter((ability) => ability !== null);
    const [first, last] = [known[0], known.at(-1)];
    if (known.length === 1) return sentence(level(last));
    const move = last - first > 0.5 ? "Risen" : first - last > 0.5 ? "Fallen" : "Steady";
    return `${move} since the first quiz, now ${level(last)}`;
  }

  /** The known values as [x, y]. */
  const placed = (values, x, y) => values.flatMap((value, at) => (value === null ? [] : [[x(at), y(value, at)]]));

  function line(kind, spots, marked, radius) {
    const mark = ([x, y]) =>
      kind === "failed"
        ? svg("path", { d: `M${x - radius} ${y - radius}L${x + radius} ${y + radius}m0 ${-2 * radius}L${x - radius} ${y + radius}` })
        : svg("circle", { cx: x, cy: y, r: radius });
    return svg("g", { class: `fw-line fw-${kind}` }, svg("polyline", { points: spots.join(" ") }), marked.map(mark));
  }

  function sparkline(trend) {
    if (trend.every((ability) => ability === null)) return "";
    const x = (at) => (trend.length > 1 ? 3 + (78 * at) / (trend.length - 1) : 42);
    const y = (ability) => 15 - 4.8 * Math.max(-2.6, Math.min(2.6, ability));
    const spots = placed(trend, x, y);
    const label = describeTrend(trend);
    return svg("svg", { class: "fw-spark", viewBox: "0 0 84 30", role: "img", "aria-label": label },
      svg("title", {}, label),
      svg("path", { class: "fw-average", d: "M0 15H84" }),
      line("own", spots, spots.slice(-1), 2.6));
  }

  function trendChart(weeks, student, similar, label) {
    const [left, right, top, bottom] = [72, 448, 8, 262];
    const edge = (side) => student.trend.map((ability, at) => (ability === null ? null : ability + side * 1.96 * student.trend_se[at]));
    const drawn = [...edge(-1), ...edge(1), ...similar.flatMap((past) => past.ability)].filter((value) => value !== null);
    const [low, high] = [Math.min(-2.2, ...drawn) - 0.15, Math.max(1.2, ...drawn) + 0.15];
    const span = weeks.at(-1) - weeks[0];
    const x = (at) => (span ? left + 10 + ((right - left - 10) * (weeks[at] - weeks[0])) / span : (left + right) / 2);
    const y = (ability) => bottom - ((bottom - top) * (ability - low)) / (high - low);
    const own = placed(student.trend, x, y);
    const band = [...placed(edge(1), x, y), ...placed(edge(-1), x, y).reverse()];
    let labelled = -Infinity;
    const weekLabels = weeks.map((week, at) => {
      if (x(at) - labelled < 22) return null;
      labelled = x(at);
      return svg("text", { x: x(at), y: bottom + 18, "text-anchor": "middle" }, week);
    });
    // Past students often share a trend, so each is moved a little to keep them all in sight.
    const pastLines = similar.map((past, place) => {
      const shift = place - (similar.length - 1) / 2;
      const [across, down] = span ? [0, 0.9 * shift] : [14 * (shift + Math.sign(shift)), 0];
      const spots = placed(past.ability, (at) => x(at) + across, (ability) => y(ability) + down);
      return line(past.failed ? "failed" : "passed", spots, spots.slice(-1), span ? 2.6 : 4);
    });
    return svg("svg", { class: "fw-trend", viewBox: "0 0 460 288", role: "img", "aria-label": label },
      LEVELS.filter(([ability]) => ability < high).flatMap(([ability, name]) => [
        svg("path", { class: ability ? "fw-grid" : "fw-average", d: `M${left} ${y(ability)}H460` }),
        svg("text", { x: left - 7, y: y(ability) + 4, "text-anchor": "end" }, name),
      ]),
      svg("text", { x: left - 7, y: bottom + 18, "text-anchor": "end" }, "Week"),
      weekLabels,
      svg("polygon", { class: "fw-band", points: band.join(" "), "stroke-width": own.length > 1 ? 0 : 20 }),
      pastLines,
      line("own", own, own, 4));
  }

  function legend(similar) {
    const key = (name, drawing) => html("li", {}, svg("svg", { viewBox: "0 0 26 12", "aria-hidden": true }, drawing), name);
    const stroke = (kind) => line(kind, [[0, 6], [22, 6]], [[22, 6]], 3);
    return html("ul", { class: "fw-legend" },
      key("This student", stroke("own")),
      key("Likely range", svg("rect", { class: "fw-band", width: 26, height: 12 })),
      similar.length > 0 && [key("Similar, passed", stroke("passed")), key("Similar, failed", stroke("failed"))]);
  }

  function trendPart(about, student) {
    const heading = html("h3", {}, "Standing in the class");
    if (student.trend.every((ability) => ability === null)) return html("div", {}, heading, muted("There is no work to draw yet."));
    const similar = student.similar.map((place) => ({ failed: about.past[place][0], ability: about.past[place].slice(1) }));
    const failed = similar.filter((past) => past.failed).length;
    const vote = similar.length ? `${sentence(student.evidence ?? `${failed} of these ${similar.length} similar past students failed`)}.` : "";
    const label = `${describeTrend(student.trend)}. ${vote}`;
    return html("div", {}, heading,
      html("p", {}, label),
      html("figure", {}, trendChart(about.weeks, student, similar, label), legend(similar),
        html("figcaption", {}, "Each point uses all the quizzes up to that week, and counts missed work as zero.",
          similar.length > 0 && " Past students are matched on this line alone; the risk uses more.")));
  }

  /* Quizzes */

  function attendance(states) {
    const having = (...names) => states.filter((state) => names.includes(state)).length;
    const due = having("MARKED", "ZERO", "MISSED", "UNMARKED");
    const parts = [
      [having("MARKED"), "with marks"], [having("ZERO"), "with a zero"], [having("MISSED"), "missed"], [having("UNMARKED"), "not marked yet"],
    ].filter(([number]) => number).map((part) => part.join(" "));
    const excused = having("EXCUSED") ? ` Excused from ${count(having("EXCUSED"), "quiz", "quizzes")}.` : "";
    if (!due) return `No quiz has been due.${excused}`;
    if (due === having("MARKED")) return `Took ${due} of ${count(due, "quiz", "quizzes")}.${excused}`;
    return `${count(due, "quiz", "quizzes")} due: ${parts.join(", ")}.${excused}`;
  }

  function result(quiz, state, mark) {
    if (state in RESULTS) return RESULTS[state];
    if (!quiz.drawn) return `${mark}%`;
    return ["Lowest quarter", "Below the middle", "Above the middle", "Top quarter"][Math.min(3, Math.floor(mark / 25))];
  }

  const column = (name) => html("th", { scope: "col", class: "fw-number" }, name);

  function quizPart(about, student) {
    const states = student.states.map((code) => about.states[code]);
    const compared = about.quizzes.some((quiz) => quiz.class_mark !== null);
    const rows = about.quizzes.map((quiz, at) =>
      html("tr", {},
        html("th", { scope: "row" }, text(quiz.name), " ", quiz.topic && html("bdi", { class: "fw-muted" }, quiz.topic), " ",
          student.weakest.includes(at) && html("span", { class: "fw-badge fw-new" }, "Weakest")),
        html("td", { class: "fw-number" },
          html("span", { class: ["MISSED", "ZERO"].includes(states[at]) ? "fw-blank" : "" }, result(quiz, states[at], student.marks[at]))),
        compared && html("td", { class: "fw-number" }, quiz.class_mark === null ? "" : `${student.version_marks?.[at] ?? quiz.class_mark}%`)));
    return html("div", {},
      html("h3", {}, "Quizzes"),
      html("p", {}, attendance(states)),
      html("table", { class: "fw-tight" },
        html("thead", {}, html("tr", {}, html("th", { scope: "col" }, "Quiz"), column("Result"), compared && column("Class"))),
        html("tbody", {}, rows)),
      muted(
        student.weakest.length > 0 && "The weakest are those furthest below the class. ",
        student.version_marks && "Where a quiz had versions, the class is those who sat the same one. ",
        states.includes("ZERO") && "A 0% may also mean that nothing was handed in. ",
        about.quizzes.some((quiz) => quiz.drawn) && "Where students got different questions, the result is a place in the class."));
  }

  function placementPart(about, student) {
    const number = (mark) => html("td", { class: "fw-number" }, mark === null ? "No mark" : `${Number(mark.toFixed(2))}`);
    return html("div", {},
      html("h3", {}, "Placement"),
      html("table", { class: "fw-tight" },
        html("thead", {}, html("tr", {}, html("th", { scope: "col" }, "Test"), column("Score"), column("Class"))),
        html("tbody", {}, about.placement.map((test, at) =>
          html("tr", {}, html("th", { scope: "row" }, text(test.name)), number(student.placement[at]), number(test.class_mark))))));
  }

  /* The whole view */

  /** The second part is what the first leaves of the risk as shown, so that the two add up. */
  function waysToFail(about, student) {
    if (student.not_sitting === null) return null;
    const away = points(student.not_sitting), parts = [away, Math.min(points(student.risk), 99) - away];
    const part = (at, name) => html("li", {}, html("b", {}, parts[at] > 0 ? `${Math.min(parts[at], 99)}%` : "<1%"), ` ${name}`);
    const ways = about.outcome.endsWith("exam") ? ["does not sit it", "sits it, and fails"] : ["does not finish it", "finishes it, and fails"];
    return html("ul", { class: "fw-ways" }, ways.map((name, at) => part(at, name)),
      !about.split_learned && html("li", { class: "fw-muted" }, "A rough split: no past results show who stays away."));
  }

  function standing(about, student) {
    if (student.check_enrolment) return "Check enrolment";
    if (student.flagged) return about.week_before !== null && !student.was_flagged ? "New on the list" : "On the list";
    return student.was_flagged ? "Off the list" : "Not on the list";
  }

  function movement(about, change) {
    if (change === null) return "";
    const moved = points(change);
    return moved ? `${moved > 0 ? "Up" : "Down"} ${count(Math.abs(moved), "point")} since week ${about.week_before}` : `No change since week ${about.week_before}`;
  }

  const studentView = (about, student) => [
    html("div", { class: "fw-headline" },
      html("div", {}, html("p", { class: "fw-risk" }, percent(student.risk)), muted(`risk of failing ${about.outcome}`), waysToFail(about, student)),
      html("div", {},
        html("p", {}, html("b", {}, standing(about, student)), " ", html("span", { class: "fw-muted" }, movement(about, student.change))),
        html("p", {}, `${sentence(student.reason)}.`))),
    html("div", { class: "fw-student" }, trendPart(about, student),
      html("div", {}, quizPart(about, student), about.placement.length > 0 && placementPart(about, student))),
  ];

  for (const place of document.querySelectorAll("[data-fw-student]")) {
    const { about, students } = JSON.parse(place.querySelector("script").textContent);
    place.append(...studentView(about, studentAt(students, 0)));
  }
  for (const place of document.querySelectorAll("[data-fw-trend]")) {
    place.classList.add("fw");
    place.append(sparkline(JSON.parse(place.dataset.fwTrend)));
  }

  return { html, svg, text, muted, percent, points, sentence, count, studentAt, sparkline, studentView };
})();
