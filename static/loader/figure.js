// Which controls a figure has, and how tall it is. Both follow from its markup alone, so its place in the page is
// right before anything has loaded; the views then share out that height. See placeholder.css and styles/figure.css.

/**
 * The height that each view asks for in a column, and what more it needs on a phone. The ring's follows its width.
 * @type {Record<string, [number, number]>}
 */
const VIEWS = {
  ring: [0, 0],
  request: [262, 110],
  replicas: [220, 60],
  levels: [220, 170],
  ownership: [220, 20],
  gossip: [290, 110],
  storage: [296, 170],
  console: [300, 40],
  hashlab: [640, 160],
};
const PANEL = [290, 50];
/** A step's card needs no room for results where the console has them. */
const [STEPS, STEPS_BESIDE_CONSOLE] = [200, 124];
const ROW = 47;
const CAPTION = 58;

/** Each group of controls, and the views that have it unless the author chooses. */
const CONTROLS = {
  add: ["ring"],
  nodes: ["ring", "storage", "gossip", "levels", "hints", "repair"],
  requests: ["ring", "request", "replicas", "storage", "hints", "clients", "latency"],
  prompt: ["console"],
};

/** @param {string | null} text */
const words = (text) => text?.toLowerCase().match(/[^ ,]+/g) ?? [];

/**
 * A lesson chooses its own views.
 * @param {Element} element
 * @param {string} script
 */
const isLesson = (element, script) =>
  Boolean(element.getAttribute("lesson") || element.getAttribute("src")?.endsWith(".md")) || /^```setup$/m.test(script);

/**
 * @param {Element} element
 * @param {string} text
 */
export function planFigure(element, text) {
  // What was typed in a recording may look like a lesson or a step.
  const script = /^\s*@recording\b/i.test(text) ? "" : text;
  const views = [...new Set(words(element.getAttribute("view")))];
  const full = views.length === 0 || views.includes("full") || isLesson(element, script);
  const hasSteps = /^\s*-- @step\s+\S/m.test(script);
  const pictures = views.filter((view) => view !== "console" && view !== "hashlab");

  const usual = Object.entries(CONTROLS).filter(([, where]) => where.some((view) => views.includes(view)));
  // Steps are the reader's way through a story, which other controls would spoil.
  const defaults = [
    ...usual.map(([name]) => name).filter((name) => !hasSteps || name === "prompt"),
    ...(pictures.length > 0 ? ["caption", "legend", "time"] : []),
    ...(views.includes("console") && element.getAttribute("autoplay") === "false" ? ["time"] : []),
  ];
  const controls = element.hasAttribute("controls") ? words(element.getAttribute("controls")) : defaults;
  const shown = element.getAttribute("controls") === "" ? [...Object.keys(CONTROLS), "caption", "legend", "time"] : controls;
  const has = (/** @type {string} */ name) => Number(shown.includes(name));

  const rows = (pictures.length > 0 ? (has("add") | has("nodes")) + has("requests") : 0) + has("time");
  const [bodies, more] = [0, 1].map((width) => views.reduce((sum, view) => sum + (VIEWS[view] ?? PANEL)[width], 0));
  const steps = Number(hasSteps) * (full || views.includes("console") ? STEPS_BESIDE_CONSOLE : STEPS);
  const sizes = {
    full: Number(full),
    lesson: Number(isLesson(element, script)),
    ring: Number(views.includes("ring")),
    legend: has("legend"),
    fixed: `${bodies + rows * ROW + has("caption") * CAPTION}px`,
    steps: `${steps}px`,
    narrow: `${more + has("caption") * 18}px`,
  };
  return {
    /** The whole app has them all. */
    controls: full ? undefined : shown.join(" "),
    /** What placeholder.css makes a height of. */
    sizes: `:host{${Object.entries(sizes).map(([name, value]) => `--its-${name}:${value}`).join(";")}}`,
  };
}
