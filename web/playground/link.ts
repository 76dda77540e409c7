// The page's state in a URL fragment, which a browser sends to no server.

/** Every field of the page, by name. */
export type State = Record<string, string>;

/** A short link could otherwise unpack into gigabytes. */
const maxBytes = 8 << 20;

export async function toFragment(state: State): Promise<string> {
  const packed = new Blob([JSON.stringify(state)]).stream().pipeThrough(new CompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(packed).arrayBuffer());
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return `#${base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "")}`;
}

/** Throws if the fragment is damaged. */
export async function fromFragment(fragment: string): Promise<State> {
  const base64 = fragment.slice(1).replaceAll("-", "+").replaceAll("_", "/");
  const bytes = Uint8Array.from(atob(base64), (c) => c.charCodeAt(0));
  const unpacked = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")).pipeThrough(bounded());
  const fields = Object.entries<unknown>(await new Response(unpacked).json());
  return Object.fromEntries(fields.filter((field): field is [string, string] => typeof field[1] === "string"));
}

function bounded(): TransformStream<Uint8Array, Uint8Array> {
  let size = 0;
  return new TransformStream({
    transform(chunk, controller) {
      size += chunk.length;
      if (size > maxBytes) throw new Error("too long");
      controller.enqueue(chunk);
    },
  });
}
