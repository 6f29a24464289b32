import { useEffect, useRef } from "preact/hooks";
import uPlot from "uplot";
import "uplot/dist/uPlot.min.css";
import { formatBytes, formatCount, formatTime } from "../format";
import { useTheme } from "../shell/theme";

const SERIES_COLORS = 6;
const BYTE_STEPS = Array.from({ length: 60 }, (_, power) => 2 ** power);
const WHOLE_STEPS = Array.from(
  { length: 54 },
  (_, at) => [1, 2, 5][at % 3]! * 10 ** Math.floor(at / 3),
);

type Format = (value: number) => string;

interface LineChartProps {
  label: string;
  /** Ascending. Milliseconds since 1970, unless `xLabel` names something else. */
  x: number[];
  xLabel?: string;
  series: { label: string; values: (number | null)[] }[];
  format?: Format;
  /** For a level that holds until the next point. */
  stepped?: boolean;
  height?: number;
}

function token(name: string): string {
  return getComputedStyle(document.documentElement).getPropertyValue(name);
}

function valueSteps({ series, format }: LineChartProps): { incrs?: number[] } {
  if (format === formatBytes) return { incrs: BYTE_STEPS };
  const isWhole = series.every(({ values }) => values.every((y) => Number.isSafeInteger(y ?? 0)));
  return isWhole ? { incrs: WHOLE_STEPS } : {};
}

function plotOptions(
  props: LineChartProps,
  size: { width: number; height: number },
): uPlot.Options {
  const { x, xLabel, series, format = formatCount, stepped } = props;
  const axis = {
    stroke: token("--muted"),
    font: `12px ${token("--font")}`,
    ticks: { show: false },
  };
  const lines = series.map(({ label }, index): uPlot.Series => {
    const color = token(`--series-${(index % SERIES_COLORS) + 1}`);
    return {
      label,
      stroke: color,
      fill: `${color}1a`,
      width: 2,
      points: { show: x.length < 3 },
      value: (_, value: number | null) => (value === null ? "" : format(value)),
      ...(stepped && { paths: uPlot.paths.stepped?.({ align: 1 }) }),
    };
  });
  const formatX = xLabel ? formatCount : formatTime;
  return {
    ...size,
    ms: 1,
    tzDate: (time) => uPlot.tzDate(new Date(time), "Etc/UTC"),
    cursor: { y: false },
    scales: {
      x: { time: !xLabel },
      y: { range: (_, low, high) => [Math.min(0, low * 1.05), Math.max(0, high * 1.05) || 1] },
    },
    axes: [
      { ...axis, grid: { show: false }, space: 90 },
      {
        ...axis,
        ...valueSteps(props),
        grid: { stroke: token("--border"), width: 1 },
        values: (_, ticks) => ticks.map((tick) => format(tick)),
        size: (_, labels: string[] | null) =>
          20 + 7 * Math.max(3, ...(labels ?? []).map((text) => text.length)),
      },
    ],
    series: [
      {
        label: xLabel ?? "Time",
        value: (_, at: number | null) => (at === null ? "" : formatX(at)),
      },
      ...lines,
    ],
  };
}

export function LineChart(props: LineChartProps) {
  const { label, x, xLabel, series, height = 220 } = props;
  const host = useRef<HTMLDivElement>(null);
  const theme = useTheme();
  useEffect(() => {
    const element = host.current!;
    const size = () => ({ width: element.clientWidth, height });
    const data: uPlot.AlignedData = [x, ...series.map(({ values }) => values)];
    const plot = new uPlot(plotOptions(props, size()), data, element);
    const observer = new ResizeObserver(() => plot.setSize(size()));
    observer.observe(element);
    return () => {
      observer.disconnect();
      plot.destroy();
    };
  }, [JSON.stringify([x, xLabel, series]), height, theme]);
  return <div class="chart" ref={host} role="img" aria-label={label} />;
}

interface BarChartProps {
  label: string;
  bars: { label: string; value: number; href?: string }[];
  format?: Format;
}

/** Horizontal, so that long labels fit. It is text and links, which keyboards can reach. */
export function BarChart({ label, bars, format = formatCount }: BarChartProps) {
  const low = Math.min(0, ...bars.map((bar) => bar.value));
  const span = Math.max(0, ...bars.map((bar) => bar.value)) - low || 1;
  const percent = (amount: number) => `${(100 * amount) / span}%`;
  return (
    <ul class="bars" aria-label={label}>
      {bars.map(({ label, value, href }) => (
        <li>
          <span class="bar-label" title={label}>
            {href ? <a href={href}>{label}</a> : label}
          </span>
          <span class="bar-track">
            <span
              style={{
                marginLeft: percent(Math.min(0, value) - low),
                width: percent(Math.abs(value)),
              }}
            />
          </span>
          <span class="numeric">{format(value)}</span>
        </li>
      ))}
    </ul>
  );
}
