// The results, as Markdown.

export interface Row {
  what: string;
  measured: string;
  target?: string;
  /** Vibe Kanban 0.0.71, which this benchmark does not run. */
  baseline?: string;
  /** Left out where a figure is only reported. */
  holds?: boolean;
}

export function number(value: number, decimals = 0): string {
  return value.toLocaleString('en-US', { minimumFractionDigits: decimals, maximumFractionDigits: decimals });
}

export function ms(value: number): string {
  return `${number(value, value < 1 ? 2 : value < 100 ? 1 : 0)} ms`;
}

/** A row whose target is that one time is at most so many times another. */
export function ratioRow(what: string, [time, reference]: [number, number], most: number): Row {
  const measured = `${number(time / reference, 2)}× (${ms(time)} against ${ms(reference)})`;
  return { what, measured, target: `at most ${most}×`, holds: time / reference <= most };
}

export function table(rows: Row[]): string {
  const line = (...cells: string[]): string => `| ${cells.join(' | ')} |`;
  const body = rows.map(({ what, measured, target = '', baseline = '', holds }) =>
    line(what, measured, target, baseline, holds === undefined ? '' : holds ? 'yes' : '**no**'),
  );
  return [line('What', 'Measured', 'Target', 'Baseline', 'Holds'), '|---|---|---|---|---|', ...body].join('\n');
}
