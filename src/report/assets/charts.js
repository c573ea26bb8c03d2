/* global element, shape, frameFor, drawing, gridLine, heightY, percent, Address */
/* exported chartPanel */

const LINE_COLOURS = 6;

/**
 * @param {Chart} chart
 * @returns {(value: number) => number} From a value to a height between 0 and 1.
 */
function chartScale(chart) {
  const values = chart.lines.flatMap((line) => line.points.flatMap((point) => point.value ?? []));
  const band = chart.threshold ?? 0;
  const [least, most] = [Math.min(...values), Math.max(...values)];
  if (chart.threshold === null && least > 0 && most > 50 * least) {
    return (value) => Math.log(value / least) / Math.log(most / least);
  }
  const [bottom, top] = [Math.min(least, -band) - band / 2, Math.max(most, band) + band / 2];
  return (value) => (value - bottom) / (top - bottom || 1);
}

/**
 * @param {Chart} chart
 * @param {number} width
 * @returns {SVGElement}
 */
function lineChart(chart, width) {
  const frame = frameFor(width, 240);
  const scale = chartScale(chart);
  const step = (frame.right - frame.left) / chart.labels.length;
  /** @type {Scale} */
  const x = (place) => frame.left + (place + 0.5) * step;
  /** @type {Scale} */
  const y = (value) => heightY(frame, scale(value));
  const measured = chart.lines.map((line) => line.points.filter((point) => point.value !== null));
  const byValue = measured.flat().sort((a, b) => Number(a.value) - Number(b.value));
  const band = chart.threshold;
  /** @type {[number, string][]} */
  const levels = [];
  for (const point of [...(band === null ? [] : [0, band, -band]).map((value) => ({value, figure: ''})),
    byValue[byValue.length - 1], byValue[0], byValue[byValue.length >> 1]]) {
    const value = Number(point.value);
    if (levels.every(([other]) => Math.abs(other - y(value)) > 13)) {
      levels.push([y(value), band === null ? point.figure : percent(value)]);
    }
  }
  const names = chart.labels.map((label) => label.slice(0, chart.view === 'history' ? 7 : 14));
  const stride = Math.ceil((7 * Math.max(...names.map((name) => name.length)) + 12) / step);
  return drawing(frame, chart.title, '', [
    band !== null &&
      shape('rect', {class: 'band', x: frame.left, y: y(band), width: frame.right - frame.left,
        height: y(-band) - y(band)}),
    ...levels.flatMap(([height, label]) => gridLine(frame, height, label)),
    ...names.map((name, place) =>
      place % stride === 0 && shape('text', {x: x(place), y: frame.height - 8, 'text-anchor': 'middle'}, [name])),
    ...measured.map((points, index) => shape('g', {class: `series series-${index % LINE_COLOURS}`}, [
      shape('polyline', {points: points.map((point) => `${x(point.place)},${y(Number(point.value))}`).join(' ')}),
      ...points.map((point) => shape('g', {class: point.verdict === 'unchanged' ? '' : point.verdict}, [
        shape('title', {}, [`${chart.labels[point.place]}: ${point.figure} ${point.verdict}`]),
        point.interval &&
          shape('line', {x1: x(point.place), x2: x(point.place), y1: y(point.interval[0]), y2: y(point.interval[1])}),
        shape('circle', {cx: x(point.place), cy: y(Number(point.value)), r: 4}),
      ])),
    ])),
  ]);
}

/**
 * @param {Chart} chart
 * @returns {HTMLElement} Its figures, with a row for each label.
 */
function chartTable(chart) {
  const most = Math.max(...chart.lines[0].points.map((point) => point.value ?? 0));
  return element('div', {class: 'scroll'}, [element('table', {}, [
    chart.lines.length > 1 && element('tr', {}, [element('th'), ...chart.lines.map((line, index) =>
      element('th', {class: `legend series-${index % LINE_COLOURS}`}, [line.name]))]),
    ...chart.labels.map((label, place) => element('tr', {}, [
      element('td', {class: 'label'}, [label]),
      ...chart.lines.map((line) => {
        const point = line.points.find((other) => other.place === place);
        return element('td', {}, point && [
          chart.view === 'ranking' &&
            element('i', {class: 'bar', style: `width:${(120 * Number(point.value)) / most}px`}),
          `${point.figure} `,
          element('span', {class: `verdict ${point.verdict}`}, [point.verdict]),
          element('small', {}, [point.remark]),
        ]);
      }),
    ])),
  ])]);
}

/**
 * @param {Chart[]} charts
 * @param {HTMLElement} panel Gets one of them at a time. It is in the page already.
 * @returns {void}
 */
function chartPanel(charts, panel) {
  const choice = /** @type {HTMLSelectElement} */ (
    element('select', {id: 'chart', 'aria-label': 'Chart', autocomplete: 'off'}));
  choice.append(...charts.map((chart) => new Option(chart.title)));
  choice.hidden = charts.length === 1;
  const body = element('div');
  const show = () => {
    choice.selectedIndex = Math.max(0, charts.findIndex((chart) => chart.title === Address.read().get('chart')));
    const chart = charts[choice.selectedIndex];
    body.replaceChildren(element('div', {}, [
      choice.hidden && element('h2', {}, [chart.title]),
      chart.view !== 'ranking' && lineChart(chart, body.clientWidth),
      chartTable(chart),
    ]));
  };
  choice.addEventListener('change', () => {
    Address.set('chart', [charts[choice.selectedIndex].title]);
    show();
  });
  panel.append(choice, body);
  Address.follow(show);
}
