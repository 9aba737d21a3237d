// Reads just enough of a wasm file to tell which of its constant data each function refers to.
// The linker's sections are defined in Linking.md of the WebAssembly tool conventions.

/** @typedef {{ address: number, size: number }} Extent */

class Reader {
  /**
   * @param {Buffer} bytes
   * @param {number} position
   */
  constructor(bytes, position) {
    this.bytes = bytes;
    this.position = position;
  }

  /** A LEB128 number. The only signed ones that are used are addresses, which are positive. */
  number() {
    for (let value = 0, scale = 1; ; scale *= 128) {
      const byte = this.bytes[this.position++];
      value += (byte & 127) * scale;
      if (byte < 128) return value;
    }
  }

  /** Bytes after their length, shared with the file. */
  run() {
    const length = this.number();
    return this.bytes.subarray(this.position, (this.position += length));
  }

  /**
   * @template Item
   * @param {() => Item} read
   */
  list(read) {
    return Array.from({ length: this.number() }, read);
  }

  /** Sections or subsections up to the end, by id. Custom sections go by name. */
  sections() {
    /** @type {Map<number | string, Buffer>} */
    const found = new Map();
    while (this.position < this.bytes.length) {
      const [id, body] = [this.number(), new Reader(this.run(), 0)];
      found.set(id || body.run().toString(), body.bytes.subarray(body.position));
    }
    return (/** @type {number | string} */ id) => {
      const body = found.get(id);
      if (!body) throw new Error(`The wasm has no section ${id}. It must be linked with --emit-relocs.`);
      return new Reader(body, 0);
    };
  }
}

const [CODE, DATA, SYMBOL_TABLE] = [10, 11, 8];
const [FUNCTION_SYMBOL, DATA_SYMBOL, SECTION_SYMBOL] = [0, 1, 3];
const [UNDEFINED, EXPLICIT_NAME] = [0x10, 0x40];
/** The relocations of a memory address, and the others that have an addend. */
const [ADDRESSES, OFFSETS] = [[3, 4, 5, 11], [8, 9]];

/**
 * The module without the linker's sections, which are wrong once anything has changed it.
 * @param {Buffer} wasm
 */
export function withoutRelocations(wasm) {
  const [file, kept] = [new Reader(wasm, 8), [wasm.subarray(0, 8)]];
  while (file.position < wasm.length) {
    const [start, id, body] = [file.position, file.number(), new Reader(file.run(), 0)];
    if (id !== 0 || !/^(linking|reloc\.)/.test(body.run().toString())) kept.push(wasm.subarray(start, file.position));
  }
  return Buffer.concat(kept);
}

/**
 * Each with its place in the data section. Changing its bytes changes the file.
 * @param {Buffer} wasm
 */
export function segmentsOf(wasm) {
  const data = new Reader(wasm, 8).sections()(DATA);
  return data.list(() => {
    // Active, then `i32.const ADDRESS end`.
    const [mode, , address] = [data.number(), data.number(), data.number(), data.number()];
    if (mode !== 0) throw new Error("A data segment is passive.");
    const bytes = data.run();
    return { address, bytes, offset: data.position - bytes.length };
  });
}

/**
 * The data that some functions can reach, directly or through pointers in it.
 * @param {Buffer} linked as the linker left it
 * @param {Set<string>} names of the functions
 * @returns {Extent[]}
 */
export function dataReachedBy(linked, names) {
  const [section, segments] = [new Reader(linked, 8).sections(), segmentsOf(linked)];
  const linking = section("linking");
  linking.number();
  const table = linking.sections()(SYMBOL_TABLE);
  const symbols = table.list(() => {
    const [kind, flags] = [table.number(), table.number()];
    const isDefined = !(flags & UNDEFINED);
    if (kind === DATA_SYMBOL) {
      table.run();
      const [segment, offset, size] = isDefined ? [table.number(), table.number(), table.number()] : [-1, 0, 0];
      // What starts as zeros is in no segment.
      return segments[segment] && { address: segments[segment].address + offset, offset: segments[segment].offset + offset, size };
    }
    const index = table.number();
    const name = kind !== SECTION_SYMBOL && (isDefined || flags & EXPLICIT_NAME) ? table.run().toString() : "";
    return kind === FUNCTION_SYMBOL ? { index, name } : undefined;
  });

  /** @param {string} name */
  const pointers = (name) => {
    const entries = section(name);
    entries.number();
    const all = entries.list(() => {
      const [type, offset, symbol] = [entries.number(), entries.number(), entries.number()];
      if ([...ADDRESSES, ...OFFSETS].includes(type)) entries.number();
      return { offset, target: ADDRESSES.includes(type) ? symbols[symbol] : undefined };
    });
    return (/** @type {{ offset: number, size: number }} */ { offset, size }) =>
      all.filter((pointer) => pointer.offset >= offset && pointer.offset < offset + size).map(({ target }) => target);
  };
  const [inCode, inData, code] = [pointers("reloc.CODE"), pointers("reloc.DATA"), section(CODE)];
  const bodies = code.list(() => {
    const size = code.run().length;
    return { offset: code.position - size, size };
  });
  const functions = symbols.flatMap((symbol) => (symbol?.name === undefined ? [] : [symbol]));
  const imported = Math.max(...functions.map(({ index }) => index)) + 1 - bodies.length;
  const known = new Set(functions.map(({ name }) => name));
  // The shims that wasm-bindgen adds have spaces in their names, and no data.
  const stranger = [...names].find((name) => /^_(ZN|R)\S*$/.test(name) && !known.has(name));
  if (stranger) throw new Error(`The linker has no function ${stranger}, so its data cannot be found.`);
  const reached = new Set(functions.filter(({ name }) => names.has(name)).flatMap(({ index }) => (index < imported ? [] : inCode(bodies[index - imported]))));
  // A set is iterated through what is added to it meanwhile.
  for (const data of reached) if (data?.size) inData(data).forEach((target) => reached.add(target));
  return [...reached].flatMap((data) => (data?.size ? [data] : []));
}
