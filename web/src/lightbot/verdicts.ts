import type { News, Outcome } from "./protocol";

export function describeRun({ solved, length, dark, loops }: Outcome): string {
  return solved ? `Solved, with ${length} commands.` : `Lamps left dark: ${dark}.${loops ? " It loops for ever." : ""}`;
}

export function describeSearch(news: News, own: Outcome | undefined): string {
  const best = news.solved ? `${news.length} commands` : `none wins yet, and the best leaves ${news.dark} dark`;
  if (news.search === "evolve") return `${news.done ? "Evolved" : "Evolving"}: ${best}.`;
  if (!news.proven)
    return `${news.done ? "Not proven in time" : "Proving"}: none is shorter than ${news.lower_bound}. Best known: ${best}.`;
  if (!news.solved) return "Proven: no program that fits the slots wins.";
  if (!own?.solved) return `Yours does not win yet. The shortest has ${best}, and that is proven.`;
  return own.length === news.length
    ? `Yes: proven, none is shorter than your ${best}.`
    : `No: ${best} are enough, and that is proven.`;
}
