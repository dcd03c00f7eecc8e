"use strict";

// A line chart over a game's frames.
//   lines: [{ className, values }], with a value for each frame that is to be drawn
//   marks: [{ className, at, value }], a dot, or with no value a line from top to bottom
//   ticks: [[value, label]], of which the first and the last are the ends of the scale
function gameChart({ title, frames, lines, marks, ticks, cursor, onPick }) {
  const last = frames.length - 1 || 1;
  const [low, high] = [ticks[0][0], ticks.at(-1)[0]];
  const x = (at) => (100 * at) / last;
  const y = (value) => (100 * (high - value)) / (high - low);
  const upright = (at, className) => shape("line", { x1: `${x(at)}%`, x2: `${x(at)}%`, y2: "100%", class: className });

  const turns = frames.at(-1).turn;
  const step = [1, 2, 5, 10, 20, 50, 100, 200, 500, 1000].find((each) => turns / each < 7) ?? 2000;
  const turnLabels = frames.flatMap((frame, at) => {
    const isTick = frame.turn % step === 0 && frames[at - 1]?.turn !== frame.turn;
    const label = at ? `${frame.turn}` : "turn";
    return isTick ? [shape("text", { x: `${x(at)}%`, y: "100%", dy: "1.2em", class: "turn-label" }, label)] : [];
  });
  const scale = ticks.flatMap(([value, label]) => [
    shape("line", { x2: "100%", y1: `${y(value)}%`, y2: `${y(value)}%`, class: "grid" }),
    shape("text", { x: -6, y: `${y(value)}%`, dy: "0.35em", class: "value-label" }, label),
  ]);
  const curves = lines.map(({ className, values }) =>
    shape("polyline", { class: className, points: values.map((value, at) => `${x(at)},${y(value)}`).join(" ") }),
  );
  const marked = marks.map(({ className, at, value }) =>
    value === undefined ? upright(at, className) : shape("circle", { cx: `${x(at)}%`, cy: `${y(value)}%`, r: 5, class: className }),
  );
  const chart = shape(
    "svg",
    { class: "chart", role: "img", "aria-label": title },
    ...scale,
    ...turnLabels,
    shape("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none" }, ...curves),
    ...marked,
    upright(cursor, "cursor"),
  );
  chart.addEventListener("click", ({ clientX }) => {
    const { left, width } = chart.getBoundingClientRect();
    onPick(Math.round((last * (clientX - left)) / width));
  });
  return make("figure", {}, make("figcaption", {}, title), chart);
}
