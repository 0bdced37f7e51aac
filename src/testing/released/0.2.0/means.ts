export const generate = ({ n, shift, random }) => ({ y: Array.from({ length: n }, () => shift + random.normal()) });

export function trimmed({ data, cut }) {
  const y = data.y.toSorted((a, b) => a - b).slice(cut, data.y.length - cut);
  const estimate = y.reduce((sum, value) => sum + value) / y.length;
  const variance = y.reduce((sum, value) => sum + (value - estimate) ** 2, 0) / (y.length - 1);
  return { estimate, se: Math.sqrt(variance / y.length), df: y.length - 1 };
}
