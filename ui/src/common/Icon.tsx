const PATHS = {
  right: "M6 4l4 4-4 4",
  down: "M4 6l4 4 4-4",
  up: "M4 10l4-4 4 4",
  close: "M4.5 4.5l7 7m0-7l-7 7",
  search: "M10.5 10.5L14 14M2.5 7a4.5 4.5 0 109 0 4.5 4.5 0 00-9 0",
  filter: "M2 3h12L9.5 8.5V13l-3-1.5v-3z",
  flame:
    "M8 1.5c.5 3 4.5 4.5 4.5 8.5a4.5 4.5 0 01-9 0c0-2 1-3 2-4 0 1.5.5 2 1.5 2.5C7 6 6.5 4 8 1.5z",
  theme: "M8 2a6 6 0 100 12A6 6 0 008 2v12M8 5h5M8 8h6M8 11h5",
  help: "M5.5 6a2.5 2.5 0 114 2C8.5 8.7 8 9 8 10m0 2.5v.5",
  warning: "M8 2l6.5 11.5h-13zM8 6.5v3m0 2v.1",
  plus: "M8 3.5v9M3.5 8h9",
  minus: "M3.5 8h9",
  fit: "M2 3v10M14 3v10M4.5 8h7M6.5 6l-2 2 2 2M9.5 6l2 2-2 2",
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
