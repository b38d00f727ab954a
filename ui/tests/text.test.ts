// The parts of the page that take text apart.
import assert from "node:assert/strict";
import { it } from "node:test";
import { sourceTokens } from "../src/code/syntax";
import { bareName, shortName } from "../src/common/names";
import { parseSpan, spanText } from "../src/state/span";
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

void it("lists only the deepest open paths", () => {
  assert.deepEqual(withOpened(["a", "ab"], "a.b"), ["ab", "a.b"]);
  assert.deepEqual(withClosed(["a.b.c", "a.b.d", "e"], "a.b"), ["e", "a"]);
});

void it("keeps a span to the nanosecond, and refuses nonsense", () => {
  const span = { fromS: 10, toS: 3600.000000001 };
  assert.deepEqual(parseSpan(spanText(span)), span);
  for (const text of ["", "2_1", "a_b", "-1_1", "0_Infinity"]) assert.equal(parseSpan(text), null);
});
