/** A text's words and emoji: where each lies, and how it is spelled with and without accents. */
function wordsOf(text) {
  const TONES = /[\u0300\u0301\u0303\u0309\u0323]/g;
  const found = text.matchAll(/\p{L}[\p{L}\p{M}]*|\p{N}+|\p{Extended_Pictographic}/gu);
  return Array.from(found, ({ 0: word, index }) => {
    const letters = word.normalize("NFKD").toLowerCase().replaceAll("ð", "đ");
    return {
      start: index,
      end: index + word.length,
      bare: letters.replace(/\p{M}/gu, "").replaceAll("đ", "d"),
      // The tone goes last, because "hoà" and "hòa" are one word.
      accented: letters.replace(TONES, "") + (letters.match(TONES)?.[0] ?? ""),
    };
  });
}

/** Where the sought words stand in a row. One typed without accents may have any. */
function matches(words, sought) {
  const same = (word, wanted) =>
    word && (word.accented === wanted.accented || word.bare === wanted.accented);
  return words.flatMap((first, place) =>
    sought.length && sought.every((wanted, step) => same(words[place + step], wanted))
      ? [{ start: first.start, end: words[place + sought.length - 1].end }]
      : [],
  );
}
