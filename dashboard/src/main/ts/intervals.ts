import type { Sample } from './api/dapper';

/** From and to, in seconds since 1970. */
export type Span = [number, number];

export const endOf = (sample: Sample) => Date.parse(sample.time) / 1000;
export const startOf = (sample: Sample) => Date.parse(sample.start) / 1000;

export const overlaps = ([from, to]: Span) => (sample: Sample) => endOf(sample) >= from && startOf(sample) <= to;

/** Whether one interval goes on from another. Times are cut to milliseconds, and a switch reports a little late. */
export function follows(before: Sample, after: Sample): boolean {
  const shorter = Math.min(...[before, after].map((sample) => endOf(sample) - startOf(sample)));
  return !after['after-gap'] && startOf(after) - endOf(before) <= 0.002 + shorter / 10;
}

export interface Point {
  time: number;
  /** Absent in a gap, which a chart must not draw across. */
  sample?: Sample;
}

/** A value belongs to its whole interval, so each has a point at both ends. */
export function pointsOf(samples: Sample[]): Point[] {
  return samples.flatMap((sample, index) => {
    const before = samples[index - 1];
    const end = { time: endOf(sample), sample };
    if (before && follows(before, sample)) {
      return [{ time: endOf(before), sample }, end];
    }
    const gap = before ? [{ time: (endOf(before) + startOf(sample)) / 2 }] : [];
    return [...gap, { time: startOf(sample), sample }, end];
  });
}
