// What is drawn of a family. All the links of a large one would be a tangle.

const ALL_LINKS_UP_TO = 4;

/** The strongest links that hold it together (a maximum spanning tree), and its members in the order of a walk along them. */
export function backbone({ members, links }) {
  const byId = new Map(members.map((member) => [member.id, member]));
  const known = links.filter(({ a, b }) => byId.has(a) && byId.has(b));
  const [walked, tree] = [new Set(), []];
  const joined = new Map(members.map(({ id }) => [id, id]));
  const root = (id) => (joined.get(id) === id ? id : root(joined.get(id)));
  for (const link of known) {
    if (root(link.a) !== root(link.b)) tree.push(link);
    joined.set(root(link.a), root(link.b));
  }
  function walk(id) {
    if (walked.has(id)) return;
    walked.add(id);
    for (const { a, b } of tree) if (a === id || b === id) walk(a === id ? b : a);
  }
  for (const { id } of members) walk(id);
  return { members: [...walked].map((id) => byId.get(id)), links: members.length > ALL_LINKS_UP_TO ? tree : known };
}
