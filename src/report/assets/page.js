/* global element, byId, list, table, titled, figuresTable, chartPanel, ComparisonTable */

const MOST_PGO_ROWS = 25;

/** @type {(id: string, heading: string, content: Child[]) => HTMLElement} */
const section = (id, heading, content) => element('section', {id}, [element('h2', {}, [heading]), ...content]);

/** @type {(summary: string, items: string[]) => Child} */
const foldedList = (summary, items) =>
  items.length > 0 && element('details', {}, [element('summary', {}, [`${summary} (${items.length})`]), list(items)]);

/**
 * @param {Pgo} pgo
 * @param {Row[]} rows
 * @returns {HTMLElement}
 */
function pgoReport(pgo, rows) {
  const gains = rows.filter((row) => row.main && row.new === pgo.variant);
  const heading = gains.length > MOST_PGO_ROWS ? `Gain, in the first ${MOST_PGO_ROWS} of ${gains.length}` : 'Gain';
  const columns = {Runs: 'number', Function: 'code', Block: 'wide', Where: 'code', Statement: 'code'};
  /** @type {(row: Row) => string} */
  const label = (row) => `${[...new Set([row.benchmark, row.name])].join(' ')}: ${row.metric} against ${row.old}`;
  return element('div', {}, [
    element('p', {title: pgo.profile}, [pgo.summary]),
    gains.length > 0 && titled(heading, figuresTable('Case', gains.slice(0, MOST_PGO_ROWS), label)),
    pgo.blocks.length > 0 && titled('Hottest blocks', table(columns, pgo.blocks)),
    foldedList('Stale', pgo.stale),
    foldedList('Never trained', pgo.untrained),
  ]);
}

/**
 * @param {Ladder} ladder
 * @returns {HTMLElement}
 */
function ladderReport(ladder) {
  const columns = Object.fromEntries(ladder.headings.map((heading) => [heading, '']));
  const rows = ladder.rows.map((cells, step) =>
    cells.map((cell) => (step === ladder.best ? element('strong', {}, [cell]) : cell)));
  return element('div', {}, [element('p', {}, [ladder.advice]), titled(ladder.title, table(columns, rows))]);
}

/**
 * @param {PageData} data
 * @returns {void}
 */
function showPage(data) {
  const main = /** @type {HTMLElement} */ (document.querySelector('main'));
  const meanColumns = {Group: '', Metric: '', Change: 'number', Cases: 'number', 'Left out': 'number'};
  const sections = [
    data.notes.length > 0 && section('notes', 'Notes', [list(data.notes)]),
    data.means.length > 0 && section('means', 'Geometric means', [table(meanColumns, data.means)]),
    data.pgo.length > 0 &&
      section('pgo', 'Profile-guided optimisation', data.pgo.map((pgo) => pgoReport(pgo, data.rows))),
    section('run', 'This run', [list(data.facts.map((fact) => fact.join(': ')))]),
  ];
  main.append(element('div', {}, sections));
  byId('variants').append(...list(data.variants).children);
  byId('comparisons').hidden = data.rows.length === 0;
  byId('warnings').append(...list(data.warnings).children);
  // The plain table stays where scripts are blocked, as Jenkins does for archived files.
  byId('plain').remove();
  main.hidden = false;
  if (data.charts.length > 0) {
    const panel = element('section', {id: 'charts'});
    byId('comparisons')[data.rows.some((row) => row.fails) ? 'after' : 'before'](panel);
    chartPanel(data.charts, panel);
  }
  if (data.ladders.length > 0) {
    byId('comparisons')[data.rows.some((row) => row.fails) ? 'after' : 'before'](
      section('ladder', 'Which build to ship', data.ladders.map(ladderReport)));
  }
  new ComparisonTable(data).start();
}

showPage(JSON.parse(byId('data').textContent ?? ''));
