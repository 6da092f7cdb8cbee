// Starts the isolated worker, and carries messages to it and back.
// A worker made from a data: URL has an origin of its own, so the page's storage is out of reach.
// It takes its security policy from the document that made it: here an empty frame with no network.

import { compileOptions } from "./downloads.js";

const POLICY = "default-src 'none'; script-src data: 'unsafe-eval'; worker-src data:; connect-src data:";

export function startWorker(source) {
  const frame = document.body.appendChild(document.createElement("iframe"));
  frame.hidden = true;
  const policy = { httpEquiv: "Content-Security-Policy", content: POLICY };
  frame.contentDocument.head.append(Object.assign(document.createElement("meta"), policy));
  const url = `data:text/javascript,${encodeURIComponent(new TextDecoder().decode(source))}`;
  const waiting = [];
  let worker, port, ending;

  // Chromium now and then fails to load a worker's script in a frame that is this new.
  function launch(triesLeft) {
    worker = new frame.contentWindow.Worker(url, { type: "module" });
    // A port that the worker keeps to itself: code there can neither forge replies nor flood the page.
    const channel = new MessageChannel();
    worker.postMessage(compileOptions, [channel.port2]);
    port = channel.port1;
    port.onmessage = ({ data }) => {
      triesLeft = 0;
      if (typeof data === "string") waiting.shift()?.resolve({ reply: data });
      else crash(data?.error);
    };
    worker.onerror = (event) => {
      event.preventDefault();
      if (ending) return;
      if (event.message || !triesLeft) return crash(event.message);
      port.close();
      launch(triesLeft - 1);
      waiting.forEach(({ message }) => port.postMessage(message));
    };
  }

  function end(reason) {
    ending ??= { ended: reason };
    worker.terminate();
    port.close();
    frame.remove();
    waiting.splice(0).forEach(({ resolve }) => resolve(ending));
  }

  function crash(cause) {
    console.warn("The worker crashed:", cause);
    end("crashed");
  }

  /** Resolves to {reply}, or to {ended} with the reason why there will be none. */
  const send = (action, ...args) =>
    ending ? Promise.resolve(ending) : new Promise((resolve) => {
      const message = [action, args];
      // A checkpoint's file is too large to copy.
      port.postMessage(message, action === "write" ? [args[1]] : []);
      waiting.push({ message, resolve });
    });
  launch(3);
  return { send, end };
}
