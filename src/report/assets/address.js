/* exported Address */

/** What the reader has chosen. It lives in the page's address, so that it can be linked, and Back undoes it. */
class Address {
  /** @returns {URLSearchParams} */
  static read() {
    return new URLSearchParams(location.hash.slice(1));
  }

  /**
   * @param {string} key
   * @param {string[]} values Empty ones are left out.
   * @param {boolean} amends Whether it goes on with the last change, as typing does.
   * @returns {void}
   */
  static set(key, values, amends = false) {
    const choices = Address.read();
    choices.delete(key);
    values.filter(Boolean).forEach((value) => choices.append(key, value));
    history[amends ? 'replaceState' : 'pushState'](null, '', `#${choices}`);
  }

  /** @type {(key: string, value: string) => void} */
  static toggle(key, value) {
    const values = Address.read().getAll(key);
    Address.set(key, values.includes(value) ? values.filter((other) => other !== value) : [...values, value]);
  }

  /**
   * @param {() => void} show Is called now, and whenever the browser goes to another address.
   * @returns {void}
   */
  static follow(show) {
    addEventListener('popstate', show);
    show();
  }
}
