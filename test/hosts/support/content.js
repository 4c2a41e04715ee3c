/** Both APIs give content as a string or as a list of parts, of which some hold text. */
export const textOf = (content = []) =>
  typeof content === 'string' ? content : content.flatMap((part) => part.text ?? []).join('\n');

export const textFrom = (items, ...roles) =>
  items
    .filter((item) => roles.includes(item.role))
    .map((item) => textOf(item.content))
    .join('\n');
