// The controls that toolbars are made of.
import type { ComponentChildren } from "preact";
import { classes } from "./classes";
import { Icon, type IconName } from "./Icon";

interface ButtonProps {
  icon?: IconName;
  title?: string;
  disabled?: boolean;
  isPressed?: boolean;
  onClick: () => void;
  children?: ComponentChildren;
}

/** With an icon alone, its title names it. */
export function Button({ icon, isPressed, children, ...rest }: ButtonProps) {
  return (
    <button
      {...rest}
      class={children ? "button" : "button icon-button"}
      aria-label={children ? undefined : rest.title}
      aria-pressed={isPressed}
    >
      {icon && <Icon name={icon} />}
      {children}
    </button>
  );
}

export type Option = readonly [value: string, label: string];

interface ChoiceProps {
  label: string;
  value: string;
  options: readonly Option[];
  onChange: (value: string) => void;
}

/** A few choices, side by side. */
export function Segments({ label, value, options, onChange }: ChoiceProps) {
  return (
    <div class="segments" role="group" aria-label={label} title={label}>
      {options.map(([option, name]) => (
        <Button key={option} isPressed={option === value} onClick={() => onChange(option)}>
          {name}
        </Button>
      ))}
    </div>
  );
}

/** Unless it `isPlain`, it stands out once it leaves its first option. Any `value` is offered. */
export function Select(props: ChoiceProps & { isPlain?: boolean }) {
  const { label, value, options, onChange, isPlain } = props;
  const chosen = options.find(([option]) => option === value);
  const all = chosen ? options : [...options, [value, value] as const];
  return (
    <label class={classes("select", !isPlain && value !== options[0]?.[0] && "is-set")}>
      <span class="select-label">{label}</span>
      <span class="select-value">{chosen?.[1] ?? value}</span>
      <Icon name="down" />
      <select
        aria-label={label}
        value={value}
        onChange={(event) => onChange(event.currentTarget.value)}
      >
        {all.map(([option, name]) => (
          <option key={option} value={option}>
            {name}
          </option>
        ))}
      </select>
    </label>
  );
}

export function Chip({ text, onRemove }: { text: string; onRemove: () => void }) {
  return (
    <span class="chip" title={text}>
      <span class="cut">{text}</span>
      <Button icon="close" title={`Remove ${text}`} onClick={onRemove} />
    </span>
  );
}

export function Toolbar({ children }: { children: ComponentChildren }) {
  return <div class="toolbar">{children}</div>;
}

export const Spacer = () => <span class="spacer" />;
