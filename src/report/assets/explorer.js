"use strict";
// Heat maps of sentences in the JSON layout of `heed attention`. Users' text is only ever set as textContent.
function showAttention(root, sentences) {
  const KINDS = { cross: "Target to source", encoder: "Source to itself", decoder: "Target to itself" };
  const CELL = 18;

  function add(parent, tag, attributes = {}, text = "") {
    const inSvg = tag === "svg" || parent instanceof SVGElement;
    const element = inSvg ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    element.textContent = text;
    return parent.appendChild(element);
  }

  function fill(select, options, preferred) {
    const chosen = [select.value, preferred].find((value) => options.some((option) => option[0] === value));
    select.replaceChildren();
    for (const [value, text] of options) add(select, "option", { value }, text);
    if (chosen !== undefined) select.value = chosen;
  }

  function mean(heads) {
    const cell = (row, column) => heads.reduce((sum, head) => sum + head[row][column], 0) / heads.length;
    return heads[0].map((weights, row) => weights.map((_, column) => cell(row, column)));
  }

  function draw(caption, rows, columns, weights) {
    const figure = add(maps, "figure");
    add(figure, "figcaption", {}, caption);
    const svg = add(figure, "svg", { "font-family": "sans-serif", "font-size": 12, role: "img", "aria-label": caption });
    const labels = (texts, place) => texts.map((text, index) => add(svg, "text", { dy: "0.35em", ...place((index + 0.5) * CELL) }, text));
    const reach = (elements) => 10 + Math.max(...elements.map((element) => element.getComputedTextLength()));
    const left = reach(labels(rows, (y) => ({ x: -5, y, "text-anchor": "end" })));
    const top = reach(labels(columns, (y) => ({ x: 5, y, transform: "rotate(-90)" })));
    const [width, height] = [columns.length * CELL, rows.length * CELL];
    weights.forEach((row, y) => row.forEach((weight, x) => {
      const place = { x: x * CELL, y: y * CELL, width: CELL, height: CELL };
      if (weight === 0) add(svg, "rect", { ...place, class: "zero", fill: "#f6e3c5" });
      if (weight >= 0.005) add(svg, "rect", { ...place, fill: "#08306b", "fill-opacity": weight });
    }));
    const frame = add(svg, "rect", { width, height, fill: "transparent", stroke: "#bbb" });
    const tip = add(frame, "title");
    frame.onpointermove = frame.onpointerdown = (event) => {
      const box = frame.getBoundingClientRect();
      const index = (offset, size, count) => Math.max(0, Math.min(count - 1, Math.floor((offset / size) * count)));
      const x = index(event.clientX - box.left, box.width, columns.length);
      const y = index(event.clientY - box.top, box.height, rows.length);
      const weight = weights[y][x] === 0 ? "exactly 0" : weights[y][x].toFixed(3);
      readout.textContent = tip.textContent = `${rows[y]} → ${columns[x]}: ${weight}`;
    };
    svg.setAttribute("viewBox", `${-left} ${-top} ${left + width + 2} ${top + height + 2}`);
    svg.setAttribute("width", left + width + 2);
    svg.style.minWidth = `${0.55 * (left + width)}px`;
    svg.setAttribute("height", top + height + 2);
  }

  function drawLayer(sentence, map) {
    const rows = map.kind === "encoder" ? sentence.source_pieces : sentence.target_pieces;
    const columns = map.kind === "decoder" ? sentence.target_pieces : sentence.source_pieces;
    const heads = head.value === "each" ? map.weights.map((_, index) => String(index + 1)) : [head.value];
    for (const name of heads) {
      const pick = (all) => (name === "mean" ? mean(all) : all[name - 1]);
      const caption = `Layer ${map.layer}, ${name === "mean" ? "mean of the heads" : `head ${name}`}`;
      draw(caption, rows, columns, pick(map.weights));
      if (map.mixture) draw("Its mixture", rows, map.mixture_of, pick(map.mixture));
    }
  }

  function update() {
    const sentence = sentences[which.value];
    source.textContent = sentence.source;
    target.textContent = sentence.target;
    maps.replaceChildren();
    readout.textContent = "Each row attends to the columns; darker is more, and beige is exactly 0. Point at a cell for its weight.";
    fill(kind, Object.entries(KINDS).filter(([name]) => sentence.maps.some((map) => map.kind === name)));
    const layers = sentence.maps.filter((map) => map.kind === kind.value);
    const numbers = (count) => Array.from({ length: count }, (_, index) => [String(index + 1), String(index + 1)]);
    fill(layer, [["each", "Each"], ...layers.map((map) => [String(map.layer), String(map.layer)])]);
    fill(head, [["mean", "Mean"], ["each", "Each"], ...numbers(layers[0].weights.length)]);
    for (const map of layers) if (layer.value === "each" || layer.value === String(map.layer)) drawLayer(sentence, map);
  }

  root.replaceChildren();
  const controls = add(root, "div", { class: "controls" });
  const [which, kind, layer, head] = ["Sentence", "Attention", "Layer", "Head"].map((name) => add(add(controls, "label", {}, `${name} `), "select", { name }));
  const [source, target] = ["source", "target"].map((name) => add(root, "p", { dir: "auto", class: name }));
  const readout = add(root, "p", { class: "note", role: "status" });
  const maps = add(root, "div", { class: "row" });
  fill(which, sentences.map((sentence, index) => [String(index), `${index + 1}. ${[...sentence.source].slice(0, 40).join("")}`]));
  controls.onchange = update;
  update();
}
