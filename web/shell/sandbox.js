// Starts the isolated worker, and carries messages to it and back.
// A worker made from a data: URL has an origin of its own, so the page's storage is out of reach.
// It takes its security policy from the document that made it: here an empty frame with no network.

const POLICY = "default-src 'none'; script-src data: 'unsafe-eval'; worker-src data:; connect-src data:";

export function startWorker(source) {
  const frame = document.body.appendChild(document.createElement("iframe"));
  frame.hidden = true;
  const policy = { httpEquiv: "Content-Security-Policy", content: POLICY };
  frame.contentDocument.head.append(Object.assign(document.createElement("meta"), policy));
  const url = `data:text/javascript,${encodeURIComponent(new TextDecoder().decode(source))}`;
  const worker = new frame.contentWindow.Worker(url, { type: "module" });

  // A port that the worker keeps to itself: code there can neither forge replies nor flood the page.
  const { port1: port, port2 } = new MessageChannel();
  worker.postMessage(null, [port2]);
  const waiting = [];
  let ending;

  function end(reason) {
    ending ??= { ended: reason };
    worker.terminate();
    port.close();
    frame.remove();
    waiting.splice(0).forEach((resolve) => resolve(ending));
  }

  function crash(cause) {
    console.warn("The worker crashed:", cause);
    end("crashed");
  }

  port.onmessage = ({ data }) =>
    typeof data === "string" ? waiting.shift()?.({ reply: data }) : crash(data?.error);
  worker.onerror = (event) => {
    event.preventDefault();
    crash(event.message);
  };

  /** Resolves to {reply}, or to {ended} with the reason why there will be none. */
  const send = (action, ...args) =>
    ending ? Promise.resolve(ending) : new Promise((resolve) => {
      // A checkpoint's file is too large to copy.
      port.postMessage([action, args], action === "write" ? [args[1]] : []);
      waiting.push(resolve);
    });
  return { send, end };
}
