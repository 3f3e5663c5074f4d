// Whether scrolling is smooth.
import { ms, number, type Row } from './table.ts';
import { percentile } from './timing.ts';

export const SCROLL = { frames: 600, pixelsPerFrame: 60 };
/** A frame at 60 Hz takes 16.7 ms, and one that is missed twice that. */
const SMOOTH_MS = 17;

export function frameRow(what: string, frameTimes: number[]): Row {
  const usual = percentile(frameTimes, 95);
  const late = frameTimes.filter((time) => time > SMOOTH_MS).length;
  return {
    what,
    measured: `95% within ${ms(usual)}; ${late} of ${number(frameTimes.length)} late, the worst ${ms(Math.max(...frameTimes))}`,
    target: `95% within ${SMOOTH_MS} ms`,
    holds: usual <= SMOOTH_MS,
  };
}
