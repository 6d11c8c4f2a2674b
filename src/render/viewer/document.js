// The document is that of --format json, with `parts`: the rows of each class that some member has
// as its type, once. Names come from input files, so they reach the page only as text nodes.
const SHORT_NAME = 14; // a longer name gets a line to itself
const byId = id => document.getElementById(id);
const { types, parts } = JSON.parse(byId("document").textContent);
const shown = value => value ?? "?";
const counted = (count, noun) => `${shown(count)} ${noun}${count === 1 ? "" : "s"}`;

// Children that are false, null or undefined are left out.
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  for (const child of children.flat(Infinity)) if (child || child === 0) made.append(child);
  return made;
}
const section = (heading, ...content) => element("section", {}, element("h2", {}, heading), content);

function addTo(map, key, value) {
  if (!map.has(key)) map.set(key, []);
  map.get(key).push(value);
}
