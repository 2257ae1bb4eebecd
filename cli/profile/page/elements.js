"use strict";

// Text from the model reaches the page only as a text node, never as markup.
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  for (const child of children.flat()) element.append(child);
  return element;
}

const html = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const greatest = (numbers) => numbers.reduce((a, b) => Math.max(a, b), -Infinity);
const least = (numbers) => numbers.reduce((a, b) => Math.min(a, b), Infinity);

const rounded = (number) => String(Number(number.toPrecision(3)));
const percent = (share) => (share === null ? "–" : `${(100 * share).toFixed(1)}%`);

function withPrefix(number, unit = "") {
  const power = Math.max(0, Math.min(4, Math.floor(Math.log10(number) / 3)));
  return `${rounded(number / 1000 ** power)} ${["", "k", "M", "G", "T"][power]}${unit}`.trim();
}

/** A hue for each backend. The more time a step takes, the deeper its shade. */
class Palette {
  constructor(steps) {
    this.backends = [...new Set(steps.map((step) => step.backend))];
    this.longest = greatest(steps.map((step) => step.median_ms));
  }

  hue(backend) {
    const builtIn = new Map([["cpu", 210], ["opencl", 140], ["reference", 5], ["runtime", 45]]);
    const plugins = this.backends.filter((name) => !builtIn.has(name));
    return builtIn.get(backend) ?? (280 + 47 * plugins.indexOf(backend)) % 360;
  }

  solid(backend) {
    return `hsl(${this.hue(backend)} 65% 45%)`;
  }

  shade(step) {
    const depth = this.longest > 0 ? step.median_ms / this.longest : 0;
    return `hsl(${this.hue(step.backend)} 75% ${(96 - 38 * depth).toFixed(1)}%)`;
  }
}

const tooltip = (step) => svg("title", {}, `${step.name}\n${step.op}, ${rounded(step.median_ms)} ms`);
