import { useRef } from "preact/hooks";
import { Button, Spacer, Toolbar } from "../common/controls";
import { Facts } from "../common/Facts";
import { useKeys } from "../common/keys";

const SHORTCUTS: Record<string, [keys: string, action: string][]> = {
  Everywhere: [
    ["1…9", "Go to a view"],
    ["/", "Search; Enter goes to the next match"],
    ["\\", "Type a filter"],
    ["x", "Clear the filters"],
    ["t", "Show or hide the timeline"],
    ["o", "Open the function's source"],
    ["c", "Show its callers and callees"],
    ["u", "Keep only the samples under it"],
  ],
  Timeline: [
    ["w s", "Zoom in, out; also Ctrl+wheel"],
    ["a d", "Pan; also Shift+drag"],
    ["0", "Show the whole run"],
    ["Enter", "Select a task"],
    ["← → ↑ ↓", "Select its neighbour"],
    ["r", "Make a range of the task or the view"],
    ["z f b", "Zoom to the range, filter by it, both"],
    ["Esc", "Drop the range or the selection"],
  ],
  "Grids and source": [
    ["↑ ↓", "Move; also Page Up, Page Down, Home, End"],
    ["← →", "Close, open"],
    ["h", "Expand the hot path; go to the hottest line"],
    ["Enter", "Open the row; follow a call or a jump"],
  ],
  "Flame graph": [
    ["← → ↑ ↓", "Move between frames"],
    ["Enter", "Zoom to the frame"],
    ["Esc", "Zoom out"],
    ["i", "Invert"],
  ],
};

export function Help() {
  const ref = useRef<HTMLDialogElement>(null);
  const show = () => ref.current?.showModal();
  useKeys({ "?": show });
  return (
    <>
      <Button icon="help" title="Keyboard shortcuts (?)" onClick={show} />
      <dialog ref={ref} class="help" onKeyDown={(event) => event.stopPropagation()}>
        <Toolbar>
          <h2>Keyboard shortcuts</h2>
          <Spacer />
          <a href="licences.txt" target="_blank">
            Licences
          </a>
          <Button icon="close" title="Close" onClick={() => ref.current?.close()} />
        </Toolbar>
        <div class="help-groups">
          {Object.entries(SHORTCUTS).map(([title, shortcuts]) => (
            <section key={title}>
              <h3>{title}</h3>
              <Facts
                facts={shortcuts.map(([keys, action]) => [
                  keys.split(" ").map((key) => <kbd key={key}>{key}</kbd>),
                  action,
                ])}
              />
            </section>
          ))}
        </div>
      </dialog>
    </>
  );
}
