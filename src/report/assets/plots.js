/* global element, shape, tone */
/* exported forestScale, forestTicks, forestMarks, roundsPlot, narrowingPlot, frameFor, drawing, gridLine, heightY,
   percent */

/** In order of preference. */
const ROUND_CHANGES = [0.05, -0.05, 0.1, -0.1, 1, -0.5, 0.2, -0.2, 0.5, 0.4, -0.3, 10, -0.9, 3, 0.02, -0.02, 0.01];

/** @type {(change: number) => string} */
const percent = (change) => `${change > 0 ? '+' : ''}${Number((change * 100).toPrecision(3))}%`;

/** @type {(value: number, least: number, most: number) => number} */
const clamp = (value, least, most) => Math.min(most, Math.max(least, value));

/**
 * Linear near zero and compressed beyond, so that one tenfold slowdown does not flatten the threshold band.
 * @param {Row[]} rows
 * @returns {Scale}
 */
function forestScale(rows) {
  const knee = 2 * clamp(rows[0]?.threshold ?? 0, 0.005, 0.5);
  /** @type {Scale} */
  const bend = (change) => Math.asinh(Math.log1p(clamp(change, -0.99, 99)) / knee);
  let [least, most] = [bend(-knee), bend(knee)];
  for (const row of rows) {
    const decided = row.verdict !== 'inconclusive';
    for (const change of [row.change ?? 0, ...((decided && row.interval) || [])]) {
      [least, most] = [Math.min(least, bend(change)), Math.max(most, bend(change))];
    }
  }
  return (change) => clamp(6 + (88 * (bend(change) - least)) / (most - least), 1, 99);
}

/**
 * @param {Scale} scale
 * @returns {HTMLElement[]} Labels for round changes, as many as keep clear of each other.
 */
function forestTicks(scale) {
  const ticks = [0];
  for (const change of ROUND_CHANGES) {
    const at = scale(change);
    if (at > 4 && at < 96 && ticks.every((tick) => Math.abs(scale(tick) - at) > 13)) {
      ticks.push(change);
    }
  }
  return ticks.map((change) =>
    element('span', {class: change ? '' : 'origin', style: `left:${scale(change)}%`}, [percent(change)]));
}

/**
 * @param {Row} row
 * @param {Scale} scale
 * @returns {Child[]}
 */
function forestMarks(row, scale) {
  /** @type {(kind: string, low: number, high: number) => HTMLElement} */
  const span = (kind, low, high) => element('i', {class: kind, style: `left:${low}%;width:${high - low}%`});
  /** @type {(kind: string, change: number) => HTMLElement} */
  const point = (kind, change) => element('i', {class: kind, style: `left:${scale(change)}%`});
  const [low, high] = row.interval?.map(scale) ?? (row.verdict === 'inconclusive' ? [1, 99] : []);
  return [
    row.change !== null && span('band', scale(-row.threshold), scale(row.threshold)),
    point('zero', 0),
    low !== undefined && span(row.interval ? 'whisker' : 'whisker unbounded', low, high),
    low <= 1 && element('i', {class: 'cut low', title: 'The interval goes on'}),
    high >= 99 && element('i', {class: 'cut high', title: 'The interval goes on'}),
    row.change !== null && point('dot', row.change),
  ];
}

/**
 * Drawings are made at the size at which they are shown, so that their labels stay legible.
 * @type {(width: number, height: number) => Frame}
 */
const frameFor = (width, height) => ({width, height, left: 64, right: width - 16, top: 14, bottom: height - 28});

/** @type {(frame: Frame, round: number, row: Row) => number} */
const roundX = (frame, round, row) =>
  frame.left + ((round - 0.5) / Math.max(row.rounds, 1)) * (frame.right - frame.left);

/** @type {(frame: Frame, fraction: number) => number} */
const heightY = (frame, fraction) => frame.bottom - clamp(fraction, 0, 1) * (frame.bottom - frame.top);

/** @type {(frame: Frame, y: number, label: string) => SVGElement[]} */
const gridLine = (frame, y, label) => [
  shape('line', {class: 'grid', x1: frame.left, x2: frame.right, y1: y, y2: y}),
  shape('text', {x: frame.left - 6, y: y + 4, 'text-anchor': 'end'}, [label]),
];

/** @type {(frame: Frame, label: string, kind: string, shapes: Child[]) => SVGElement} */
const drawing = ({width, height}, label, kind, shapes) =>
  shape('svg', {class: kind, width, viewBox: `0 0 ${width} ${height}`, role: 'img', 'aria-label': label}, shapes);

/** @type {(frame: Frame, row: Row, label: string, shapes: SVGElement[]) => SVGElement} */
const roundsChart = (frame, row, label, shapes) => drawing(frame, label, tone(row), [
  ...shapes,
  shape('text', {x: frame.left, y: frame.height - 8}, [`${row.round} 1`]),
  shape('text', {x: frame.right, y: frame.height - 8, 'text-anchor': 'end'}, [`${row.round} ${row.rounds}`]),
]);

/**
 * @param {Frame} frame
 * @param {Row} row
 * @param {RoundsPlot} plot
 * @returns {SVGElement}
 */
function roundsPlot(frame, row, plot) {
  const r = plot.old.length > 60 ? 1.8 : 3.2;
  const pairs = plot.old.flatMap((old, index) => {
    const x = roundX(frame, index * plot.stride + 1, row);
    const [y1, y2] = [heightY(frame, old / 200), heightY(frame, plot.new[index] / 200)];
    return [
      shape('line', {class: 'link', x1: x, x2: x, y1, y2}),
      shape('circle', {class: 'old', cx: x, cy: y1, r}),
      shape('circle', {class: 'new', cx: x, cy: y2, r}),
    ];
  });
  return roundsChart(frame, row, 'Rounds',
    [...gridLine(frame, frame.top, plot.most), ...gridLine(frame, frame.bottom, plot.least), ...pairs]);
}

/**
 * @param {Frame} frame
 * @param {Row} row With at least one step.
 * @returns {SVGElement}
 */
function narrowingPlot(frame, row) {
  // The first intervals can be vast, so the last one sets the range.
  const [, low, high] = row.narrowing[row.narrowing.length - 1];
  const margin = Math.max(high - low, row.threshold / 2, 0.001);
  const least = Math.min(low, -row.threshold) - margin;
  const most = Math.max(high, row.threshold) + margin;
  /** @type {Scale} */
  const y = (change) => heightY(frame, (change - least) / (most - least));
  const [bandTop, bandBottom] = [y(row.threshold), y(-row.threshold)];
  /** @type {(bound: 1 | 2) => string[]} */
  const edge = (bound) => row.narrowing.flatMap((step) =>
    [-0.1, 0.1].map((side) => `${roundX(frame, step[0] + side, row)},${y(step[bound])}`));
  /** @type {number[]} */
  const levels = [];
  for (const level of [0, row.threshold, -row.threshold, row.change ?? 0, most, least]) {
    if (level > -1 && levels.every((other) => Math.abs(y(other) - y(level)) > 13)) {
      levels.push(level);
    }
  }
  return roundsChart(frame, row, 'Interval after each round', [
    shape('rect', {class: 'band', x: frame.left, y: bandTop, width: frame.right - frame.left,
      height: bandBottom - bandTop}),
    ...levels.flatMap((level) => gridLine(frame, y(level), percent(level))),
    shape('polygon', {class: 'funnel', points: [...edge(2), ...edge(1).reverse()].join(' ')}),
  ]);
}
