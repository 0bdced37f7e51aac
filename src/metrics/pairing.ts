import type { RowIdentity } from "../model/metric.js";
import type { Where } from "../spec/schema/selection-keys.js";
import { belongsToFamily, matchesWhere } from "./selection.js";

// The pairs of rows that a contrast subtracts.

type Row = RowIdentity & { subject?: { cell: { fixedColumns: ReadonlySet<string> } } };

/** Rows of one method that have the same column names. */
type Block<Item> = Item[];

function splitIntoBlocks<Item extends Row>(rows: Item[]): Block<Item>[] {
  return [...Map.groupBy(rows, ({ columns }) => JSON.stringify([columns.method, Object.keys(columns)])).values()];
}

function isFixed([{ subject }]: Block<Row>, name: string): boolean {
  return subject?.cell.fixedColumns.has(name) ?? false;
}

/**
 * A fixed setting is part of its method, so it need not agree with that of another method. But if the other method
 * sweeps the setting over values that include the fixed one, the fixed method is compared with that value only.
 */
function mustAgree(first: Block<Row>, second: Block<Row>, name: string): boolean {
  const fixedCount = Number(isFixed(first, name)) + Number(isFixed(second, name));
  if (fixedCount === 0 || first[0].columns.method === second[0].columns.method) return true;
  if (fixedCount === 2) return false;
  const firstValues = new Set(first.map(({ columns }) => columns[name]));
  return second.some(({ columns }) => firstValues.has(columns[name]));
}

/** Pairs each row of one side with each row of the other that agrees on every shared design factor that the sides do not name. */
export function pairRows<Item extends Row>(
  rows: readonly Item[],
  measure: string,
  where: Where | undefined,
  of: Where,
  minus: Where,
): [Item, Item][] {
  const selectSide = (sideWhere: Where): Item[] =>
    rows.filter((row) => matchesWhere(row, { measure, ...sideWhere }) && matchesWhere(row, where));
  const sideColumns = [...Object.keys(of), ...Object.keys(minus)];
  const isSideColumn = (name: string): boolean => sideColumns.some((key) => belongsToFamily(name, key));
  const [minuends, subtrahends] = [selectSide(of), selectSide(minus)];
  const subtrahendBlocks = splitIntoBlocks(subtrahends);

  const partnersByRow = new Map(minuends.map((row): [Item, Item[]] => [row, []]));
  for (const first of splitIntoBlocks(minuends)) {
    for (const second of subtrahendBlocks) {
      const keyColumns = Object.keys(second[0].columns).filter(
        (name) => Object.hasOwn(first[0].columns, name) && !isSideColumn(name) && mustAgree(first, second, name),
      );
      const getKey = ({ columns }: Item): string => JSON.stringify(keyColumns.map((name) => columns[name]));
      const rowsByKey = Map.groupBy(second, getKey);
      for (const row of first)
        for (const partner of rowsByKey.get(getKey(row)) ?? [])
          if (partner !== row) partnersByRow.get(row)?.push(partner);
    }
  }
  const indices = new Map(subtrahends.map((row, index) => [row, index]));
  const compareIndices = (a: Item, b: Item): number => (indices.get(a) as number) - (indices.get(b) as number);
  return [...partnersByRow].flatMap(([row, partners]) =>
    partners.sort(compareIndices).map((partner): [Item, Item] => [row, partner]),
  );
}
