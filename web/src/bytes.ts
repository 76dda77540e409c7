/** Binary data, in any of the forms that the platform has for it. */
export type Bytes = ArrayBuffer | ArrayBufferView;

/** Returns a view of data. */
export function view(data: Bytes): Uint8Array<ArrayBuffer> {
  if (ArrayBuffer.isView(data)) return new Uint8Array(data.buffer as ArrayBuffer, data.byteOffset, data.byteLength);
  if (data?.byteLength === undefined) throw new TypeError("expected an ArrayBuffer or a Uint8Array");
  return new Uint8Array(data);
}

/** Returns a file's content as bytes. */
export function encode(content: string | Bytes): Uint8Array {
  return typeof content === "string" ? new TextEncoder().encode(content) : view(content);
}
