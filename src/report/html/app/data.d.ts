// What the Rust beside this folder, and in src/workbench, sends to the page. A figure that is not finite arrives as null.

type Assumption = { name: string; value: string };
type Estimate = { value: number | null; low: number | null; high: number | null };
type Range2 = [number | null, number | null];
/** The early, the median and the late date, in years. */
type Dates = [number, number, number];

interface Summary {
  about: About;
  goals: Goal[];
  table?: Table;
  comparison?: { summary: string[]; remarks: string[]; caveat: string; goalNotes: string[] };
  tuning?: Tuning;
  sweep?: Sweep;
}

interface About {
  title: string;
  kind: string;
  scenario: string;
  conditions: string;
  isPartial: boolean;
  whatIfs: string[];
  command: string | null;
  resumed: Assumption[];
  assumed: Assumption[];
  supposed: Assumption[];
}

/** A name, its share in each version, and a caption. */
type Bar = [string, number[], string];

interface Goal {
  name: string;
  measure: string;
  isShare: boolean;
  verdict: string;
  estimate: Estimate;
  between: Range2 | null;
  words: [result: string, interval: string, wanted: string];
  notes: string[];
  change?: [verdict: string, before: string, change: string, interval: string];
  shares?: Bar[];
  series?: Plot;
}

/** A value, its interval, and both in words. */
type Figure = [value: number | null, low: number | null, high: number | null, text: string, interval: string];

interface Plot {
  title: string;
  axis: string;
  /** Along the axis, in rising order, each with its name. */
  places: [number, string][];
  scale: "linear" | "dates" | "logarithmic" | "nominal";
  isShare: boolean;
  wanted: Range2 | null;
  marks: [number, string][];
  lines: { name: string; figures: Figure[]; isEarlier?: boolean }[];
}

interface Sweep {
  /** If two things are varied: the second, which goes across. Each line then has a figure for each pair. */
  across: [name: string, values: string[]] | null;
  goals: Plot[];
  events: Plot[];
  notes: string[];
  /** How many more events moved. */
  unplotted: number;
}

interface Tuning {
  isMet: boolean;
  outcome: string[];
  headings: string[];
  changes: string[][];
  settings: string[];
  edits: [place: string, before: string, after: string][];
  shortfalls: [goal: string, lines: string[]][];
  plots: Plot[];
}

type Edge = [from: number, to: number, kind: "fires" | "enables", via: string];

interface Table {
  campaigns: number;
  nation: string | null;
  dates: [number, string][][];
  files: string[];
  nations: [id: string, name: string][];
  events: Row[];
  states: string[];
  firstState: number;
  edges: Edge[];
  reaches: [name: string, meaning: string | null][];
  findingsHeading: string;
  findings: Finding[];
  footnotes: string[];
}

type Shift = [
  size: number,
  isSignificant: boolean,
  cells: [aspect: string, before: string, after: string, change: string, interval: string, doubt: string],
];

interface Row {
  id: string;
  title?: string;
  kind: string;
  file: number;
  chance: number | null;
  times: number | null;
  first?: Dates;
  cells: [chance: string, interval: string, times: string, first: string, spread: string, options: string];
  reach?: string;
  grade?: string;
  writtenFor?: number;
  nations?: number[];
  change?: { verdict: string; labels: string[]; first: Dates | null; shifts: (Shift | null)[] };
}

interface Finding {
  code: string;
  urgency: string;
  message: string;
  help: string;
  assumed: string[];
  place: [file: number, line: number] | null;
  events: number[];
  isNew: boolean;
}

interface Detail {
  campaigns: number;
  grade: string | null;
  notes: string[];
  line: number;
  sources: [heading: string, text: string][];
  curves: number[][];
  options: Bar[];
  entitiesHeading: string;
  entities: Bar[];
  why: string;
}

interface ServerState {
  opened: number;
  version: number | null;
  campaigns: number;
  examples: { path: string; name: string; about: string }[] | null;
}

interface Progress<T> {
  serial: number;
  played: number;
  isDone: boolean;
  error: string | null;
  result: T | null;
}

type Tunable = { name: string; owner: string | null; label: string; value: number };
type Tunables = { listed: Tunable[]; total: number };
type NamedPath = [name: string, path: string];
type Listing = {
  path: string;
  parent: string | null;
  folders: NamedPath[];
  files: NamedPath[];
  shortcuts: NamedPath[];
};
type Tuned = { summary: Summary; obstacle: string | null };
/** What the terminal prints for a command. */
type Printed = { text: string; command: string };

type Remark = { message: string; file?: string; line?: number };
type Clause = { text: string; share: number | null; sampled?: boolean; parts?: Clause[] };

interface Explanation {
  event: string;
  summary: string;
  eligibility: { clauses: Clause[] };
  blockers: (Remark & { reasons: Remark[] })[];
  senders: Remark[];
  lapse_reasons: Remark[];
}

interface Why extends Printed {
  why: Explanation & { upstream: Explanation[]; root_causes: Remark[]; proofs?: Remark[]; partial?: boolean };
}

interface Chronicle {
  campaign: number;
  nation: string | null;
  command: string;
  entries: {
    date: string;
    nation: string;
    event?: string;
    title: string;
    cause?: string;
    choice?: string | null;
    changes?: string;
  }[];
}

// What the scripts pass among themselves.

type Child = View | string | number | false | null | undefined | Child[];

interface View {
  tag: string;
  props: Props;
  children: Child[];
}

interface Props {
  /** Tells an item of a list from the others, so that it keeps its element when the list changes. */
  key?: string | number;
  /** Runs once the page has been drawn. */
  after?(element: HTMLElement, isNew: boolean): void;
  oninput?(event: { target: HTMLInputElement }): void;
  onchange?(event: { target: HTMLInputElement }): void;
  onsubmit?(event: SubmitEvent & { target: HTMLFormElement }): void;
  onclick?(event: MouseEvent): void;
  onkeydown?(event: KeyboardEvent): void;
  [attribute: string]: unknown;
}

/** A tab of the page, or of an event. */
type Tab = { name: string; label: string; count?: number; view: () => Child };

/** Where a result comes from: the file itself, or a workbench, which adds parts of its own. */
interface Source {
  summary: Summary;
  /** Undefined until it has been unpacked or fetched. */
  detail(index: number): Detail | null | undefined;
  status?: Child;
  side?: Child;
  tabs?: Tab[];
  eventTabs?(row: Row): Tab[];
  eventTools?(row: Row): Child;
}
