// Small values kept in the browser. Where storage is refused, they last until the page is closed.

function shelf(storage) {
  const memory = new Map();
  return {
    get(name) {
      try {
        return memory.has(name) ? memory.get(name) : JSON.parse(window[storage].getItem(`masters.${name}`));
      } catch {
        return null;
      }
    },
    set(name, value) {
      try {
        window[storage].setItem(`masters.${name}`, JSON.stringify(value));
      } catch {
        memory.set(name, value);
      }
    },
  };
}

export const forGood = shelf("localStorage");
export const forThisTab = shelf("sessionStorage");
