import { expect, test } from "vitest";
import { convertToLatex } from "./text.js";

test.each([
  ["Posterior mean of ‖g − f₀‖₁", "Posterior mean of $\\|g - f_{0}\\|_{1}$"],
  ["n = 10⁴, α = 0.5.", "$n = 10^{4}$, $\\alpha = 0.5$."],
  ["|ĥ − h|ʳ at a point", "$|\\hat{h} - h|^{r}$ at a point"],
  ["f₀ = sine", "$f_{0}$ = sine"],
  ["50%_a & {b} \\input", "50\\%\\_a \\& \\{b\\} \\textbackslash{}input"],
  ["Gödel–Erdős", "Gödel--Erdős"],
  ["x²³₁⁴", "$x^{23}_{1}{}^{4}$"],
])("%s is converted to %s", (text, expected) => expect(convertToLatex(text)).toBe(expected));

test("a phrase with regular-expression characters is replaced by its tex form", () => {
  const texByText = new Map([["n^(-1/2), a+b", "$X$"]]);
  expect(convertToLatex("rate n^(-1/2), a+b here", texByText)).toBe("rate $X$ here");
});
