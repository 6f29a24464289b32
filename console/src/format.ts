/** Figures and times, for people. Times are in UTC, as the server gives them. */
import { number, text, Value } from "./api/values";

type Given = Value | undefined;

const MISSING = "–";
const BYTE_UNITS = ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];
const TIME_UNITS: [string, number][] = [
  ["d", 86_400_000],
  ["h", 3_600_000],
  ["min", 60_000],
  ["s", 1000],
];

function rounded(amount: number): number {
  return Number(amount.toFixed(Math.abs(amount) < 100 ? 1 : 0));
}

export function formatBytes(value: Given): string {
  if (value == null) return MISSING;
  let amount = number(value);
  let unit = 0;
  for (; Math.abs(amount) >= 1024 && unit < BYTE_UNITS.length - 1; unit++) amount /= 1024;
  return `${rounded(amount)} ${BYTE_UNITS[unit]}`;
}

export function formatCount(value: Given): string {
  if (value == null) return MISSING;
  const digits = text(value);
  return (/^-?\d+$/.test(digits) ? BigInt(digits) : number(value)).toLocaleString("en-US");
}

export function formatDuration(milliseconds: Given): string {
  if (milliseconds == null) return MISSING;
  const amount = number(milliseconds);
  const [unit, size] = TIME_UNITS.find(([, size]) => amount >= size) ?? ["ms", 1];
  return `${amount >= 10 * size || size === 1 ? Math.round(amount / size) : rounded(amount / size)} ${unit}`;
}

/** Milliseconds since 1970, from those or from a date or timestamp. NaN for anything else. */
export function toMillis(value: Given): number {
  if (typeof value === "number") return value;
  const match = /^(\d{4}-\d\d-\d\d)(?:[ T](\d\d:\d\d:\d\d(?:\.\d{3})?))?/.exec(text(value));
  return match ? Date.parse(`${match[1]}T${match[2] ?? "00:00:00"}Z`) : NaN;
}

export function formatTime(value: Given): string {
  const time = new Date(toMillis(value));
  if (Number.isNaN(time.getTime())) return text(value) || MISSING;
  return `${time.toISOString().slice(0, -5).replace("T", " ")} UTC`;
}

/** "5 min ago", or "in 2 h". */
export function formatAge(value: Given): string {
  const age = Date.now() - toMillis(value);
  if (Number.isNaN(age)) return MISSING;
  if (Math.abs(age) < 5000) return "just now";
  return age > 0 ? `${formatDuration(age)} ago` : `in ${formatDuration(-age)}`;
}

/** "1 table", "2 tables". */
export function counted(count: Given, noun: string): string {
  return `${formatCount(count)} ${noun}${number(count) === 1 ? "" : "s"}`;
}
