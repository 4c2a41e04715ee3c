// This lets the contexts that are still built by hand compile. It goes when they come from `withConfig`.
interface Object {
  call: typeof import('../wrapper/dispatch.ts').dispatch;
  cwd: string;
}
