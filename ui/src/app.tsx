import { render } from "preact";

render(<h1>hotspur</h1>, document.body);
