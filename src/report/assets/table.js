/* global element, byId, tone, evidence, forestScale, forestTicks, forestMarks */
/* exported ComparisonTable */

const ROWS_AT_A_TIME = 250;

/** The forest plot: a table of comparisons that can be filtered, sorted and opened. */
class ComparisonTable {
  /** @param {PageData} data */
  constructor(data) {
    this.data = data;
    this.search = /** @type {HTMLInputElement} */ (byId('search'));
    this.benchmark = /** @type {HTMLSelectElement} */ (byId('benchmark'));
    this.metric = /** @type {HTMLSelectElement} */ (byId('metric'));
    /** @type {Set<string>} Empty lets every verdict through. */
    this.verdicts = new Set();
    /** @type {Set<Row>} */
    this.open = new Set(data.rows.slice(0, 1).filter((row) => row.fails));
    this.order = {key: 'verdict', descending: false};
    this.limit = ROWS_AT_A_TIME;
    this.addFilters();
    this.addSorting();
    byId('more').addEventListener('click', () => this.draw(this.limit * 2));
  }

  /** @returns {void} */
  addFilters() {
    const rows = this.data.rows;
    for (const verdict of new Set(rows.map((row) => row.verdict))) {
      const fails = rows.some((row) => row.verdict === verdict && row.fails);
      const button = element('button', {class: fails ? 'fails' : verdict, 'data-verdict': verdict});
      button.addEventListener('click', () => {
        if (!this.verdicts.delete(verdict)) {
          this.verdicts.add(verdict);
        }
        this.draw();
      });
      byId('verdicts').append(button);
    }
    /** @type {(select: HTMLElement, names: string[]) => void} */
    const offer = (select, names) =>
      select.append(...[...new Set(names)].filter(Boolean).sort().map((name) => new Option(name, `=${name}`)));
    offer(this.benchmark, rows.map((row) => row.benchmark));
    offer(this.metric, rows.map((row) => row.metric));
    this.search.addEventListener('input', () => this.draw());
    this.benchmark.addEventListener('change', () => this.draw());
    this.metric.addEventListener('change', () => this.draw());
  }

  /** @returns {void} */
  addSorting() {
    for (const heading of document.querySelectorAll('th[data-sort]')) {
      heading.addEventListener('click', () => {
        const key = heading.getAttribute('data-sort') ?? '';
        const descending = key === this.order.key ? !this.order.descending : key !== 'name' && key !== 'verdict';
        this.order = {key, descending};
        document.querySelector('th[aria-sort]')?.removeAttribute('aria-sort');
        heading.setAttribute('aria-sort', descending ? 'descending' : 'ascending');
        this.draw();
      });
    }
  }

  /** @returns {Row[]} The rows that every filter but the verdicts lets through. */
  candidates() {
    const words = this.search.value.toLowerCase().split(/\s+/);
    const [benchmark, metric] = [this.benchmark.value, this.metric.value];
    return this.data.rows.filter((row) => {
      const text = `${row.name} ${this.subtitle(row)}`.toLowerCase();
      return (benchmark === 'all' || benchmark === `=${row.benchmark}`) &&
        (metric === 'all' || (metric === 'notable' && row.notable) || metric === `=${row.metric}`) &&
        words.every((word) => text.includes(word));
    });
  }

  /**
   * @param {Row[]} rows Most important first.
   * @returns {Row[]} Rows with nothing to sort by come last in either direction.
   */
  sorted(rows) {
    const {key, descending} = this.order;
    const sign = descending ? -1 : 1;
    if (key === 'verdict') {
      return descending ? rows.reverse() : rows;
    }
    if (key === 'name') {
      const {compare} = new Intl.Collator('en', {numeric: true});
      return rows.sort((a, b) => sign * (compare(a.benchmark, b.benchmark) || compare(a.name, b.name)));
    }
    /** @type {Record<string, (row: Row) => number | null | undefined>} */
    const measures = {
      change: (row) => row.change,
      width: (row) => row.interval && row.interval[1] - row.interval[0],
      value: (row) => row.value,
      rounds: (row) => row.rounds,
    };
    /** @type {(row: Row) => number} */
    const rank = (row) => sign * (measures[key](row) ?? sign * Number.MAX_VALUE);
    return rows.sort((a, b) => rank(a) - rank(b));
  }

  /**
   * @param {Row} row
   * @returns {string}
   */
  subtitle(row) {
    const pair = this.data.severalPairs && row.new && `${row.new} vs ${row.old}`;
    return [row.benchmark !== row.name && row.benchmark, row.metric !== 'time' && row.metric, pair]
      .filter(Boolean).join(' \u00b7 ');
  }

  /**
   * @param {Row} row
   * @param {Scale} scale
   * @returns {HTMLElement[]} The row, and its evidence if it is open.
   */
  lines(row, scale) {
    const open = this.open.has(row);
    const [change, interval, before, after] = row.figures;
    const line = element('tr', {class: `row ${tone(row)} ${open ? 'open' : ''}`}, [
      element('td', {class: 'verdict'}, [row.verdict, row.remarks && element('small', {}, [row.remarks])]),
      element('td', {class: 'name'}, [
        element('button', {'aria-expanded': String(open)}, [row.name]),
        element('small', {}, [this.subtitle(row)]),
      ]),
      element('td', {class: 'forest'}, forestMarks(row, scale)),
      element('td', {class: 'number change'}, [change]),
      element('td', {class: 'wide muted'}, [interval]),
      element('td', {class: 'number wide'}, [before]),
      element('td', {class: 'number wide'}, [after]),
      element('td', {class: 'number wide muted'}, [row.rounds > 0 && String(row.rounds)]),
    ]);
    const details = open &&
      element('tr', {class: 'details'}, [element('td', {colspan: 8}, evidence(row, this.data.rows))]);
    line.addEventListener('click', (event) => {
      if (details) {
        this.open.delete(row);
        details.remove();
      } else {
        this.open.add(row);
      }
      const fresh = this.lines(row, scale);
      line.replaceWith(...fresh);
      const byKeyboard = event.detail === 0;
      if (byKeyboard) {
        fresh[0].querySelector('button')?.focus();
      }
    });
    return details ? [line, details] : [line];
  }

  /**
   * @param {number} limit How many rows to lay out.
   * @returns {void}
   */
  draw(limit = ROWS_AT_A_TIME) {
    this.limit = limit;
    const candidates = this.candidates();
    for (const button of byId('verdicts').querySelectorAll('button')) {
      const verdict = button.dataset.verdict ?? '';
      const count = candidates.filter((row) => row.verdict === verdict).length;
      button.textContent = `${count} ${verdict}`;
      button.hidden = count === 0 && !this.verdicts.has(verdict);
      button.setAttribute('aria-pressed', String(this.verdicts.has(verdict)));
    }
    const rows = candidates.filter((row) => this.verdicts.size === 0 || this.verdicts.has(row.verdict));
    const scale = forestScale(rows);
    const shown = this.sorted(rows).slice(0, limit);
    byId('axis').replaceChildren(...forestTicks(scale));
    byId('rows').replaceChildren(...shown.flatMap((row) => this.lines(row, scale)));
    byId('shown').textContent = rows.length ? `Showing ${shown.length} of ${rows.length}.` : 'Nothing matches.';
    byId('more').hidden = shown.length === rows.length;
  }
}
