// Access to JSON's source text, which browsers have and TypeScript's library does not yet declare.
interface JSON {
  parse(text: string, reviver: (key: string, value: unknown, context: { source: string }) => unknown): unknown;
  rawJSON(text: string): object;
}
