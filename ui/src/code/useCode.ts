// A function's source and assembly, and the selection that links them.
import { useMemo } from "preact/hooks";
import { reportRequest, textIn } from "../api/report";
import { useAnswer, type Answer } from "../api/useAnswer";
import type { Report } from "../api/report";
import { queryOptions } from "../state/filters";
import { amend, useRoute } from "../state/route";
import {
  assemblyListing,
  hottest,
  sourceListing,
  withCallsOf,
  type CodeRow,
  type Listing,
} from "./listing";

function useListing(answer: Answer<Report>, make: (report: Report) => Listing): Answer<Listing> {
  const value = useMemo(() => answer.value && make(answer.value), [answer.value, make]);
  return { ...answer, value };
}

export function useCode(name: string) {
  const route = useRoute();
  const options = { ...queryOptions(route), function: name };
  const ownSource = useListing(useAnswer(reportRequest("source", options)), sourceListing);
  const assembly = useListing(
    useAnswer(reportRequest("asm", { ...options, syntax: route.syntax })),
    assemblyListing,
  );
  const source = {
    ...ownSource,
    value: useMemo(
      () => ownSource.value && withCallsOf(ownSource.value, assembly.value),
      [ownSource.value, assembly.value],
    ),
  };
  const lines = source.value?.rows ?? [];
  const instructions = assembly.value?.rows ?? [];

  const chosen = instructions.findIndex(({ address }) => address && address === route.address);
  const named = { file: route.file, line: Number(route.line) || null };
  const place = instructions[chosen] ?? (route.line ? named : lines[hottest(lines)]);
  const isAtPlace = ({ row, file, line }: CodeRow) =>
    row !== undefined && file === place?.file && line === place.line;
  // A line that calls inlined code has that code's instructions too.
  const isInlinedAtPlace = ({ row }: CodeRow) =>
    chosen < 0 && textIn(row, "inlined_at").split("; ").includes(`${place?.file}:${place?.line}`);
  const isLinked = (row: CodeRow) => isAtPlace(row) || isInlinedAtPlace(row);
  const hasLines = lines.some(({ line }) => line !== null);
  return {
    source,
    assembly,
    hasLines,
    isAtPlace: (row: CodeRow) => hasLines && isLinked(row),
    lineIndex: lines.findIndex(isAtPlace),
    instructionIndex: chosen >= 0 ? chosen : hottest(instructions, hasLines ? isLinked : undefined),
    select: ({ file, line, address }: CodeRow) => amend({ file, line: String(line ?? 0), address }),
  };
}
