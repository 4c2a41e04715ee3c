/** An ending before any turn. With `asResult`, agy also reports it on stdout in the JSON formats. */
export class Refusal extends Error {
  readonly exit: number;
  readonly asResult: boolean;

  constructor(exit: number, message: string, { asResult = false } = {}) {
    super(message);
    this.exit = exit;
    this.asResult = asResult;
  }
}
