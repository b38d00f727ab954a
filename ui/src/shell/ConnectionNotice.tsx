import { connection } from "../api/client";
import { attempt } from "../api/useAnswer";
import { Button } from "../common/controls";
import { Icon } from "../common/Icon";
import { useStore } from "../state/store";

export function ConnectionNotice() {
  const state = useStore(connection);
  if (state === "up") return null;
  return (
    <div class="offline" role="alert">
      <Icon name="warning" />
      <span>
        <b>{state === "down" ? "The server has stopped." : "This link has expired."}</b> Run{" "}
        <code>hotspur view</code> again, and open the address that it prints. To come back here, add
        the part of this address from # on.
      </span>
      <Button onClick={() => attempt.set(attempt.value + 1)}>Try again</Button>
    </div>
  );
}
