/* global element, byId, tone, evidence, forestScale, forestTicks, forestMarks, Address */
/* exported ComparisonTable */

const ROWS_AT_A_TIME = 250;

/** A press that moves further, in pixels, is a drag. */
const LONGEST_CLICK = 4;

/** @type {(row: Row) => string} */
const rowKey = (row) => [row.benchmark, row.name, row.metric, row.new].join('/');

/**
 * @param {string} name
 * @returns {Child[]} The name, which may break after its separators.
 */
const breakable = (name) => name.split(/(?<=[/_:,<])(?=[^/_:,<])/).flatMap((part) => [part, element('wbr')]);

/** The forest plot: a table of comparisons that can be filtered, sorted and opened. */
class ComparisonTable {
  /** @param {PageData} data */
  constructor(data) {
    this.data = data;
    this.search = /** @type {HTMLInputElement} */ (byId('search'));
    this.benchmark = /** @type {HTMLSelectElement} */ (byId('benchmark'));
    this.metric = /** @type {HTMLSelectElement} */ (byId('metric'));
    const failures = data.rows.filter((row) => row.fails);
    /** Open until it is closed. With more failures, an open one would push the others out of view. */
    this.loneFailure = failures.length === 1 ? failures[0] : undefined;
    this.limit = ROWS_AT_A_TIME;
    this.width = 0;
  }

  /** @returns {void} */
  start() {
    this.addFilters();
    this.addSorting();
    byId('more').addEventListener('click', () => this.draw(this.limit * 2));
    Address.follow(() => {
      const choices = Address.read();
      this.search.value = choices.get('name') ?? '';
      for (const select of [this.benchmark, this.metric]) {
        select.value = `=${choices.get(select.id)}`;
        select.value = choices.get('show') === 'all' && select.value === '' ? 'all' : select.value;
        select.selectedIndex = Math.max(select.selectedIndex, 0);
      }
      this.draw();
    });
    if (Address.read().has('open')) {
      document.querySelector('.row.open')?.scrollIntoView({block: 'center'});
    }
  }

  /** @type {(row: Row) => string} The chip that counts the row. At first they count what the headline does. */
  chipOf(row) {
    return row.main || this.metric.value !== 'notable' ? row.verdict : 'other';
  }

  /** @type {(row: Row) => boolean} */
  isOpen(row) {
    const choices = Address.read();
    return row === this.loneFailure ? !choices.has('closed') : choices.getAll('open').includes(rowKey(row));
  }

  /** @returns {{key: string, descending: boolean}} */
  get order() {
    const [, sign, key] = Address.read().get('sort')?.match(/^(-?)(verdict|name|change|width|value|rounds)$/) ?? [];
    return {key: key ?? 'verdict', descending: sign === '-'};
  }

  /** @returns {void} */
  addFilters() {
    const rows = this.data.rows;
    for (const verdict of new Set([...rows.map((row) => row.verdict), 'other'])) {
      const fails = rows.some((row) => row.verdict === verdict && row.fails);
      const button = element('button', {class: fails ? 'fails' : verdict, 'data-verdict': verdict});
      button.addEventListener('click', () => {
        Address.toggle('verdict', verdict);
        this.draw();
      });
      byId('verdicts').append(button);
    }
    /** @type {(select: HTMLElement, names: string[]) => void} */
    const offer = (select, names) =>
      select.append(...[...new Set(names)].filter(Boolean).sort().map((name) => new Option(name, `=${name}`)));
    offer(this.benchmark, rows.map((row) => row.benchmark));
    offer(this.metric, rows.map((row) => row.metric));
    this.benchmark.hidden = this.benchmark.length <= 2;
    this.search.addEventListener('input', () => {
      Address.set('name', [this.search.value], Address.read().has('name'));
      this.draw();
    });
    for (const select of [this.benchmark, this.metric]) {
      select.addEventListener('change', () => {
        Address.set(select.id, [select.value.startsWith('=') ? select.value.slice(1) : '']);
        Address.set('show', [this.metric.value === 'all' ? 'all' : ''], true);
        this.draw();
      });
    }
  }

  /** @returns {void} */
  addSorting() {
    for (const heading of document.querySelectorAll('th[data-sort]')) {
      heading.addEventListener('click', () => {
        const key = heading.getAttribute('data-sort') ?? '';
        const descending = key === this.order.key ? !this.order.descending : key !== 'name' && key !== 'verdict';
        Address.set('sort', [`${descending ? '-' : ''}${key}`]);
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
    const open = this.isOpen(row);
    const [change, interval, before, after] = row.figures;
    const line = element('tr', {class: `row ${tone(row)} ${open ? 'open' : ''}`}, [
      element('td', {class: 'verdict'}, [row.verdict, row.remarks && element('small', {}, [row.remarks])]),
      element('td', {class: 'name'}, [
        element('button', {'aria-expanded': String(open)}, breakable(row.name)),
        element('small', {}, [this.subtitle(row)]),
      ]),
      element('td', {class: 'forest'}, forestMarks(row, scale)),
      element('td', {class: 'number change'}, [change]),
      element('td', {class: 'wide muted'}, [interval]),
      element('td', {class: 'number wide'}, [before]),
      element('td', {class: 'number wide'}, [after]),
      element('td', {class: 'number wide muted'}, [row.count]),
    ]);
    const details = open &&
      element('tr', {class: 'details'}, [element('td', {colspan: 8}, evidence(row, this.data.rows, this.width))]);
    /** @type {MouseEvent | undefined} */
    let press;
    line.addEventListener('mousedown', (event) => {
      press = event;
    });
    line.addEventListener('click', (event) => {
      if (event.detail > 0 && press && Math.hypot(event.x - press.x, event.y - press.y) > LONGEST_CLICK) {
        return;
      }
      Address.toggle(row === this.loneFailure ? 'closed' : 'open', rowKey(row));
      if (details) {
        details.remove();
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
    this.width = byId('comparisons').clientWidth - 52;
    const candidates = this.candidates();
    const chips = Address.read().getAll('verdict');
    for (const button of byId('verdicts').querySelectorAll('button')) {
      const chip = button.dataset.verdict ?? '';
      const count = candidates.filter((row) => this.chipOf(row) === chip).length;
      button.textContent = `${count} ${chip === 'other' ? `other metric${count === 1 ? '' : 's'}` : chip}`;
      button.hidden = count === 0 && !chips.includes(chip);
      button.setAttribute('aria-pressed', String(chips.includes(chip)));
    }
    const {key, descending} = this.order;
    document.querySelector('th[aria-sort]')?.removeAttribute('aria-sort');
    document.querySelector(`th[data-sort="${key}"]`)
      ?.setAttribute('aria-sort', descending ? 'descending' : 'ascending');
    const rows = candidates.filter((row) => chips.length === 0 || chips.includes(this.chipOf(row)));
    const scale = forestScale(rows);
    const open = new Set(Address.read().getAll('open'));
    const shown = this.sorted(rows).filter((row, place) => place < limit || open.has(rowKey(row)));
    byId('axis').replaceChildren(...forestTicks(scale));
    byId('rows').replaceChildren(...shown.flatMap((row) => this.lines(row, scale)));
    byId('shown').textContent = rows.length ? `Showing ${shown.length} of ${rows.length}.` : 'Nothing matches.';
    byId('more').hidden = shown.length === rows.length;
  }
}
