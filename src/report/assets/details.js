/* global element, list, table, titled, tone, frameFor, roundsPlot, narrowingPlot */
/* exported evidence, figuresTable */

/**
 * @param {string} heading
 * @param {Row[]} rows
 * @param {(row: Row) => string} label
 * @returns {HTMLElement}
 */
function figuresTable(heading, rows, label) {
  return table(
    {[heading]: '', Verdict: '', Change: 'number', '95% interval': 'number', Old: 'number', New: 'number',
      Difference: 'number'},
    rows.map((row) => [label(row), element('span', {class: `verdict ${tone(row)}`}, [row.verdict]), ...row.figures]));
}

/**
 * @param {string} command
 * @returns {HTMLElement}
 */
function copyable(command) {
  const text = element('pre', {class: 'command', tabindex: 0, 'aria-label': 'Command'}, [command]);
  const button = element('button', {class: 'copy', 'aria-live': 'polite'}, ['Copy']);
  button.addEventListener('click', async () => {
    getSelection()?.selectAllChildren(text);
    try {
      await navigator.clipboard.writeText(command);
      button.textContent = 'Copied';
    } catch (refused) {
      button.textContent = 'Press Ctrl+C';
    }
  });
  return element('div', {class: 'copyable'}, [text, button]);
}

/**
 * What opens below a row.
 * @param {Row} row
 * @param {Row[]} all
 * @param {number} width In pixels.
 * @returns {Child[]}
 */
function evidence(row, all, width) {
  const frame = frameFor(Math.max(240, Math.min(width, 560)), 160);
  const metrics = all.filter((other) =>
    other.name === row.name && other.benchmark === row.benchmark && other.old === row.old && other.new === row.new);
  const sample = row.plot && row.plot.stride > 1 ? `, one in ${row.plot.stride} shown` : '';
  const columns = {Function: 'code', Where: 'code', Old: 'number', New: 'number', Difference: 'number'};
  return [
    row.doubt && titled('Why it is undecided', element('p', {class: 'doubt'}, [row.doubt])),
    row.failure && titled('What failed', element('pre', {}, [row.failure.join('\n')])),
    element('div', {class: 'panels'}, [
      row.plot &&
        titled(`Each ${row.round}: \u25cb ${row.old}, \u25cf ${row.new}${sample}`, roundsPlot(frame, row, row.plot)),
      row.narrowing.length > 0 &&
        titled('The interval as it narrowed, against the threshold', narrowingPlot(frame, row)),
    ]),
    row.counted && titled(row.counted[0].toUpperCase() + row.counted.slice(1), table(columns, row.functions)),
    metrics.some((other) => other.value !== null) &&
      titled('All metrics of this case', figuresTable('Metric', metrics, (other) => other.metric)),
    row.notes.length > 0 && titled('Notes', list(row.notes)),
    row.reproduce && titled('Reproduce', copyable(row.reproduce)),
  ];
}
