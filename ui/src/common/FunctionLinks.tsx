import { hasCode, toCallers, toSource } from "../state/links";
import { navigate, useRoute } from "../state/route";
import { Button } from "./controls";
import { useKeys } from "./keys";

/** Where to go from the function that a view has in hand. */
export function FunctionLinks({ name }: { name: string }) {
  const { view, under } = useRoute();
  const disabled = !hasCode(name);
  const source = () => navigate(toSource(name));
  const callers = () => navigate(toCallers(name));
  const filter = () => navigate({ under: [...new Set([...under, name])] });
  useKeys(disabled ? {} : { o: source, c: callers, u: filter });
  return (
    <div class="segments">
      {view !== "source" && (
        <Button title="Open its source (o)" disabled={disabled} onClick={source}>
          Source
        </Button>
      )}
      {view !== "callers" && (
        <Button title="Show its callers and callees (c)" disabled={disabled} onClick={callers}>
          Callers
        </Button>
      )}
      <Button title="Keep only the samples under it (u)" disabled={disabled} onClick={filter}>
        Filter
      </Button>
    </div>
  );
}
