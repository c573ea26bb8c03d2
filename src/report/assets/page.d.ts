// What html.cpp writes into the page. The scripts beside this file are joined into one module.

interface Row {
  benchmark: string;
  name: string;
  old: string;
  new: string;
  metric: string;
  verdict: string;
  fails: boolean;
  main: boolean;
  notable: boolean;
  threshold: number;
  change: number | null;
  value: number | null;
  rounds: number;
  count: string;
  /** What one of them is. */
  round: 'round' | 'layout';
  interval?: [low: number, high: number];
  figures: [change: string, interval: string, before: string, after: string, difference: string];
  remarks: string;
  doubt: string;
  notes: string[];
  failure?: string[];
  reproduce?: string;
  functions: string[][];
  counted?: string;
  plot?: RoundsPlot;
  narrowing: [rounds: number, low: number, high: number][];
}

/** Every `stride`th round, as heights from 0 (`least`) to 200 (`most`). */
interface RoundsPlot {
  least: string;
  most: string;
  stride: number;
  old: number[];
  new: number[];
}

interface Pgo {
  variant: string;
  summary: string;
  profile: string;
  stale: string[];
  untrained: string[];
  blocks: string[][];
}

interface Ladder {
  title: string;
  headings: string[];
  rows: string[][];
  /** The row that is worth shipping. */
  best: number;
  advice: string;
}

interface ChartPoint {
  place: number;
  value: number | null;
  interval?: [low: number, high: number];
  figure: string;
  remark: string;
  verdict: string;
}

/** With a threshold its values are changes, and otherwise amounts. */
interface Chart {
  view: string;
  title: string;
  threshold: number | null;
  labels: string[];
  lines: {name: string; points: ChartPoint[]}[];
}

/** A drawing's size and the edges of its plot, in pixels. */
interface Frame {
  width: number;
  height: number;
  left: number;
  right: number;
  top: number;
  bottom: number;
}

interface PageData {
  severalPairs: boolean;
  variants: string[];
  warnings: string[];
  notes: string[];
  charts: Chart[];
  /** Most important first. */
  rows: Row[];
  means: string[][];
  ladders: Ladder[];
  pgo: Pgo[];
  facts: string[][];
}

/** Strings become text, never markup; what is empty or false is left out. */
type Child = Node | string | false | undefined;

/** From a change to a position across the forest plot, from 0 to 100. */
type Scale = (change: number) => number;
