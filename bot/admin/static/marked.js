// A message with its spans highlighted.

import { el, percent, slice } from "./dom.js";
import { POLARITIES, SCOPES, getSlotName } from "./names.js";

const TONES = { from: /^fromloc/, to: /^toloc/, when: /_date\.|_time\./, who: /^(party|given_name|surname|patronymic)/ };

export const getTone = (slot) => Object.keys(TONES).find((name) => TONES[name].test(slot)) ?? "other";

export function describeSpan({ slot, stance, scope, confidence }) {
  const parts = [stance !== "wanted" && POLARITIES[stance], getSlotName(slot), scope !== "trip" && SCOPES[scope], confidence && percent(confidence)];
  return parts.filter(Boolean).join(" · ");
}

export function renderMarkedText(text, spans) {
  const parts = spans.map((span, index) => [
    el("span", slice(text, spans[index - 1]?.end ?? 0, span.start)),
    el(`mark.${getTone(span.slot)}.${span.stance}`, { title: span.slot },
      el("span", slice(text, span.start, span.end)), el("small", describeSpan(span))),
  ]);
  return el("p.marked", parts, el("span", slice(text, spans.at(-1)?.end ?? 0)));
}
