const DEVICE = /^(?:con|conin\$|conout\$|prn|aux|nul|(?:com|lpt)[1-9¹²³]) *(?:\.|$)/i;

/** A colon names a stream, a backslash a folder, and Windows drops a dot or a space at the end. `GIT~1` is short for `.git`. */
export const isWindowsName = (name: string): boolean =>
  !/[<>:"\\|?*]|[^ -\uFFFF]|[. ]$|^git~1$/i.test(name) && !DEVICE.test(name);
