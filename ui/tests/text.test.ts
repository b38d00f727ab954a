// The parts of the page that take text apart.
import assert from "node:assert/strict";
import { it } from "node:test";
import { sourceTokens } from "../src/code/syntax";
import { formatCompact, formatNumber } from "../src/common/format";
import { bareName, fittingName, shortName, splitNames } from "../src/common/names";
import { barsOf } from "../src/flame/layout";
import { parseSpan, spanText } from "../src/state/span";
import { counterPart } from "../src/timeline/plots";
import { withClosed, withOpened } from "../src/tree/paths";

void it("colours a comment over several lines, and loses no character", () => {
  const lines = ['f("/*"); /* one', "", "two */ return 0; // three", "x = '\"' * 2;"];
  const tokens = sourceTokens(lines);
  const textsOf = (kind?: string) =>
    tokens.map((line) =>
      line.map((token) => (!kind || token.kind === kind ? token.text : "")).join(""),
    );
  assert.deepEqual(textsOf(), lines);
  assert.deepEqual(textsOf("comment"), ["/* one", "", "two */// three", ""]);
  assert.deepEqual(textsOf("string"), ['"/*"', "", "", "'\"'"]);
});

void it("shortens template arguments, but not operators", () => {
  const map = "std::map<std::string, std::vector<int>, std::less<std::string> >";
  assert.equal(shortName(`${map}::operator<<`), "std::map<…>::operator<<");
  assert.equal(shortName("std::vector<int>::size"), "std::vector<int>::size");
  assert.equal(bareName(`${map}::emplace<int>`), "emplace");
});

void it("fits a name by leaving out its signature, and then its scopes", () => {
  const name = "void cv::Filter<T>::apply(cv::Mat&, void (*)(int)) const [with T = int]";
  assert.equal(fittingName(name, 30), "cv::Filter<…>::apply");
  assert.equal(fittingName(name, 10), "apply");
  assert.equal(fittingName("const char *read_line(int)", 10), "read_line");
  assert.equal(fittingName("Load level (async)", 10), "Load level (async)");
  assert.deepEqual(splitNames("<[u8; 4] as Hash>::hash; f"), ["<[u8; 4] as Hash>::hash", "f"]);
});

void it("writes extreme numbers briefly, and never as zero", () => {
  const values = [-1.5e-12, 0.00123, -0, 1250, 1e20, 1.84e19];
  assert.deepEqual(values.map(formatCompact), [
    "-1.5e-12",
    "0.00123",
    "0",
    "1.25K",
    "1e20",
    "1.84e19",
  ]);
  assert.deepEqual([2e-7, 1234567.5].map(formatNumber), ["2e-7", "1,234,567.5"]);
});

void it("keeps a counter and its zero inside its track", () => {
  const partsOf = (min: number, max: number) =>
    [min, 0, max].map((value) => counterPart(value, { min, max }));
  assert.deepEqual(partsOf(-8, -2), [0, 1, 0.75]);
  assert.deepEqual(partsOf(-1e308, 1e308), [0, 0.5, 1]);
  assert.deepEqual(partsOf(0, 0), [0, 0, 0]);
});

void it("gives the functions that are too small for the flame graph one bar", () => {
  const more = { count: 7, size: 1, percent: 25 };
  const tree = {
    whole: 4,
    event: null,
    warnings: [],
    measures: [],
    matched: null,
    trail: [],
    nodes: [],
    more,
  };
  const last = barsOf(tree, "bottom-up").at(-1);
  assert.deepEqual([last?.leftOut, last?.level, last?.width], [more, 1, 0.25]);
});

void it("lists only the deepest open paths", () => {
  assert.deepEqual(withOpened(["a", "ab"], "a.b"), ["ab", "a.b"]);
  assert.deepEqual(withClosed(["a.b.c", "a.b.d", "e"], "a.b"), ["e", "a"]);
});

void it("keeps a span to the nanosecond, and refuses nonsense", () => {
  const span = { fromS: 10, toS: 3600.000000001 };
  assert.deepEqual(parseSpan(spanText(span)), span);
  for (const text of ["", "2_1", "a_b", "-1_1", "0_Infinity"]) assert.equal(parseSpan(text), null);
});
