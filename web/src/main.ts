import { App } from "./app";
import { write } from "./controls";

try {
  const app = new App(await (await fetch("avatars.json")).json());
  await app.start();
  Object.assign(window, { limbwise: app }); // For the browser's console, tests and benchmarks.
} catch (error) {
  write("text", `The page cannot start. It needs WebGL 2, and Limbwise running. ${error}`);
}
