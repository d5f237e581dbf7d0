import { useContext, useLayoutEffect, useRef } from 'preact/hooks';
import uPlot from 'uplot';
import type { Span } from '../intervals';
import { Theme } from '../live';

export interface Line {
  label: string;
  values: (number | null)[];
}

interface ChartProps {
  title: string;
  times: number[];
  lines: Line[];
  span: Span;
  format: (value: number | null) => string;
  height?: number;
  logarithmic?: boolean;
  onZoom?: (span: Span) => void;
}

/** The room left and right of every plot, so that charts and the verdict band line up. */
export const GUTTERS = { left: 76, right: 28 };

/** Lines differ in dash as well as in colour. */
const DASHES = [[], [8, 4], [2, 4]];
const CLOCK = '{HH}:{mm}:{ss}';

function powersOfTen(_: uPlot, __: number, lowest: number, highest: number): number[] {
  return Array.from({ length: 12 }, (___, power) => 10 ** power).filter((tick) => tick >= lowest && tick <= highest);
}

/** The stretches that are too short to be seen as a line, such as a burst in a long silence. Each gets a dot. */
function specks(plot: uPlot, series: number): number[] {
  const values = Array.from(plot.data[series] ?? []);
  const place = (index: number) => plot.valToPos(plot.data[0][index] ?? 0, 'x');
  let start = 0;
  return values.flatMap((value, index) => {
    start = value === null ? index + 1 : start;
    const ends = value !== null && (values[index + 1] ?? null) === null;
    return ends && place(index) - place(start) < 4 ? [index] : [];
  });
}

function options(element: HTMLElement, latest: { current: ChartProps }): uPlot.Options {
  const { lines, format, height = 120, logarithmic, onZoom } = latest.current;
  const colour = (name: string) => getComputedStyle(element).getPropertyValue(name);
  const axis = { stroke: colour('--quiet'), grid: { stroke: colour('--line'), width: 1 }, ticks: { show: false } };
  const clock = uPlot.fmtDate(CLOCK);
  const day = uPlot.fmtDate('{D} {MMM} {HH}:{mm}');
  const exact = uPlot.fmtDate(`${CLOCK}.{fff}`);
  return {
    width: element.clientWidth,
    height,
    padding: [8, GUTTERS.right, 0, 0],
    cursor: { sync: { key: 'time' }, y: false, drag: { x: Boolean(onZoom), setScale: false } },
    legend: { markers: { dash: (_, index) => ['solid', 'dashed', 'dotted'][(index - 1) % DASHES.length] ?? 'solid' } },
    scales: {
      x: { range: () => latest.current.span },
      y: logarithmic ? { distr: 3 } : { range: (_, __, highest) => [0, Math.max(highest * 1.1 || 0, 2)] },
    },
    axes: [
      { ...axis, size: 26, space: 100, values: (_, ticks, __, ___, step) =>
        ticks.map((tick) => (step < 1 ? exact : step < 3 * 3600 ? clock : day)(new Date(Math.round(tick * 1000)))) },
      { ...axis, size: GUTTERS.left, space: 22, splits: logarithmic ? powersOfTen : undefined,
        filter: (_, ticks) => ticks,
        values: (_, ticks) => ticks.map((tick) => tick === 0 ? '0' : tick % 1 === 0 ? format(tick) : '') },
    ],
    series: [
      { label: 'Time', value: (_, seconds) => seconds ? clock(new Date(seconds * 1000)) : '' },
      ...lines.map((line, index): uPlot.Series => ({
        label: line.label,
        stroke: colour(`--series-${index % DASHES.length}`),
        fill: index === 0 ? `${colour('--series-0')}22` : undefined,
        width: 2,
        dash: DASHES[index % DASHES.length],
        points: { show: false, filter: specks, size: 5, fill: colour(`--series-${index % DASHES.length}`) },
        value: (_, value, __, pointedAt) => pointedAt === null ? '' : format(value),
      })),
    ],
    hooks: {
      setSelect: [(plot) => {
        const { left, width } = plot.select;
        if (width > 4) {
          latest.current.onZoom?.([plot.posToVal(left, 'x'), plot.posToVal(left + width, 'x')]);
        }
        plot.setSelect({ left: 0, top: 0, width: 0, height: 0 }, false);
      }],
    },
  };
}

export function Chart(props: ChartProps) {
  const element = useRef<HTMLDivElement>(null);
  const plot = useRef<uPlot>();
  const latest = useRef(props);
  latest.current = props;
  const theme = useContext(Theme);

  useLayoutEffect(() => {
    const parent = element.current!;
    const made = new uPlot(options(parent, latest), [[], ...props.lines.map(() => [])], parent);
    const sizes = new ResizeObserver(() => made.setSize({ width: parent.clientWidth, height: made.height }));
    sizes.observe(parent);
    plot.current = made;
    return () => {
      sizes.disconnect();
      made.destroy();
    };
  }, [theme, props.logarithmic, props.lines.map((line) => line.label).join()]);
  useLayoutEffect(() => plot.current?.setData([props.times, ...props.lines.map((line) => line.values)]));

  return <figure class="chart">
    <figcaption>{props.title}{props.logarithmic && ' (log scale)'}</figcaption>
    <div ref={element} />
  </figure>;
}
